"""What each folder of a vault means."""

import re

GUIDANCE = ("global", "projects")
PROJECT_AREAS = ("projects", "logs", "handoffs", "conversations", "imports", "runs")
AREAS = ("global", *PROJECT_AREAS)
INBOX = "inbox"
RECORDS = "records"
UNFILED = "unfiled"
README = "README.md"
SETTINGS = "vault.yaml"

GUIDANCE_KINDS = ("lesson", "fact", "preference", "procedure", "note")
AREA_KINDS = {"logs": "decision", "handoffs": "handoff", "conversations": "conversation", "runs": "run"}
KINDS = (*GUIDANCE_KINDS, *AREA_KINDS.values())


def is_ignored_name(name: str) -> bool:
    """Dot names are editors' folders, swap files and Git's own, except where agents keep instructions."""
    return name.startswith(".") and name not in (
        ".github",
        ".agents",
        ".claude",
        ".codex",
        ".cursor",
        ".grok",
    )


def is_ignored(path: str) -> bool:
    return any(map(is_ignored_name, path.split("/")))


def area_of(path: str) -> str:
    """The top folder that gives `path` its meaning; `README.md` for the house rules; else `unfiled`."""
    top, _, rest = path.partition("/")
    if path == README:
        return README
    if top in PROJECT_AREAS:
        return top if "/" in rest else UNFILED
    return top if rest and top in ("global", INBOX, RECORDS) else UNFILED


def slug_of(path: str) -> str | None:
    return path.split("/")[1].lower() if area_of(path) in PROJECT_AREAS else None


def is_guidance(path: str) -> bool:
    return area_of(path) in GUIDANCE


def guidance_folder(slug: str | None) -> str:
    return f"projects/{slug}" if slug else "global"


def below_folder(path: str) -> str:
    """`path` without its area and project."""
    return path.split("/", 2 if slug_of(path) else 1)[-1]


def is_preference_key(name: str) -> bool:
    return len(name) <= 200 and bool(re.fullmatch(r"\w[\w.-]*(:\w[\w.-]*)*", name))


def preference_path(slug: str | None, key: str) -> str:
    return f"{guidance_folder(slug)}/preferences/{key.replace(':', '/')}.md"


def preference_key(path: str) -> str | None:
    folder, _, name = below_folder(path).partition("/")
    if is_guidance(path) and folder == "preferences" and name:
        return name[:-3].replace("/", ":")
    return None


def areas_holding(kinds: "tuple[str, ...] | list[str]") -> tuple[str, ...]:
    """The areas that a read has to look at to find entries of these kinds."""
    evidence = tuple(area for area, kind in AREA_KINDS.items() if kind in kinds)
    if any(kind in GUIDANCE_KINDS for kind in kinds):
        return (*GUIDANCE, "imports", UNFILED, *evidence)
    return evidence
