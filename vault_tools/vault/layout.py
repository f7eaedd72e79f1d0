"""What each folder of a vault means. An area is a top folder, such as `global` or `logs`."""

import re
from collections.abc import Collection

GUIDANCE = ("global", "projects")
# These have one folder for each project.
PROJECT_AREAS = ("projects", "logs", "handoffs", "conversations", "imports", "runs")
AREAS = ("global", *PROJECT_AREAS)
INBOX = "inbox"
RECORDS = "records"
VAULT_WIDE_AREAS = ("global", INBOX, RECORDS)
UNFILED = "unfiled"
README = "README.md"
SETTINGS = "vault.yaml"
# A team's lessons are in the project's own repository, and a read names them by their path there.
TEAM = ".agents/lessons"

GUIDANCE_KINDS = ("lesson", "fact", "preference", "procedure", "note")
AREA_KINDS = {"logs": "decision", "handoffs": "handoff", "conversations": "conversation", "runs": "run"}
KINDS = (*GUIDANCE_KINDS, *AREA_KINDS.values())

_INSTRUCTION_FOLDERS = (".github", ".agents", ".claude", ".codex", ".cursor", ".grok")
_PREFERENCE_KEY_CHARS = 200


def is_ignored_name(name: str) -> bool:
    """Return whether a name is an editor's or Git's own: any dot name but where agents keep instructions."""
    return name.startswith(".") and name not in _INSTRUCTION_FOLDERS


def is_ignored(path: str) -> bool:
    """Return whether any part of `path` is an ignored name."""
    return any(map(is_ignored_name, path.split("/")))


def area_of(path: str) -> str:
    """Return the area that gives `path` its meaning; `README.md` for the house rules; else `unfiled`."""
    if path == README:
        return README
    top, _, rest = path.partition("/")
    if top in PROJECT_AREAS and "/" in rest:
        return top
    if top in VAULT_WIDE_AREAS and rest:
        return top
    return UNFILED


def slug_of(path: str) -> str | None:
    """Return the project that `path` belongs to, or None."""
    if area_of(path) not in PROJECT_AREAS:
        return None
    return path.split("/")[1].lower()


def is_guidance(path: str) -> bool:
    """Return whether the file at `path` is guidance, which follows from its folder alone."""
    return area_of(path) in GUIDANCE


def is_team(path: str) -> bool:
    """Return whether `path` is that of a team's lesson, which no write to a vault can change."""
    return path.startswith(f"{TEAM}/")


def guidance_folder(slug: str | None) -> str:
    """Return the folder of a project's guidance, or with None that of the global guidance."""
    return f"projects/{slug}" if slug else "global"


def below_folder(path: str) -> str:
    """Return `path` without its area and project."""
    leading_folders = 2 if slug_of(path) or is_team(path) else 1
    return path.split("/", leading_folders)[-1]


def is_preference_key(name: str) -> bool:
    """Return whether `name` is words joined by colons, such as output:style."""
    return len(name) <= _PREFERENCE_KEY_CHARS and bool(re.fullmatch(r"\w[\w.-]*(:\w[\w.-]*)*", name))


def preference_path(slug: str | None, key: str) -> str:
    """Return the file of a project's preference, or with None that of the global one."""
    return f"{guidance_folder(slug)}/preferences/{key.replace(':', '/')}.md"


def preference_key(path: str) -> str | None:
    """Return the key of the preference at `path`, or None if it is no preference."""
    folder, _, name = below_folder(path).partition("/")
    if (is_guidance(path) or is_team(path)) and folder == "preferences" and name:
        return name[: -len(".md")].replace("/", ":")
    return None


def areas_holding(kinds: Collection[str]) -> tuple[str, ...]:
    """Return the areas that a read has to look at to find entries of these kinds."""
    evidence = tuple(area for area, kind in AREA_KINDS.items() if kind in kinds)
    if any(kind in GUIDANCE_KINDS for kind in kinds):
        return (*GUIDANCE, "imports", UNFILED, *evidence)
    return evidence
