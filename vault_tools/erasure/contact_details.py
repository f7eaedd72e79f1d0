"""Lists the entries that hold an e-mail address or a phone number, for a request that is about those."""

import re

from vault_tools.erasure import targets
from vault_tools.erasure.selection import Selection
from vault_tools.vault.secrets.detection import has_personal_data

# By the key of its pattern: how a request names a kind of detail, and how a preview does.
_KINDS = {
    "email": (r"\be-?mails?\b|\bmail\b|邮箱|邮件|电邮|郵箱|郵件", "an e-mail address"),
    "phone": (r"\b(?:tele|cell)?phones?\b|\bmobile\b|手机|电话|手機|電話", "a phone number"),
}
_ANY_KIND = r"\bcontacts?\b|联系方式"


def list_as_related(selection: Selection) -> None:
    """Add to the spared entries those that hold a detail of a kind which the topic names."""
    topic = " ".join(selection.criteria.words)
    for key, (spellings, name) in _KINDS.items():
        if not re.search(f"{spellings}|{_ANY_KIND}", topic, re.IGNORECASE):
            continue
        for version, content in targets.searchable_versions(selection, "Searching"):
            is_covered = selection.criteria.covers_project(targets.slug_of(content))
            if is_covered and content.text and has_personal_data(content.text, key):
                selection.spared.setdefault(version.path, f"it holds {name}, but does not have the words")
