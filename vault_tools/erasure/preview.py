"""Says in words what an erasure takes."""

from collections import Counter

from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection
from vault_tools.text.display import counted, name_some

_MOST_PARTS_NAMED = 8


def describe_targets(selection: Selection) -> dict[str, str]:
    """Return what happens to each path."""
    rewrite = selection.rewrite()
    described = {}
    for path, versions in selection.changed_versions().items():
        described[path] = _describe_path(selection, versions, rewrite.path(path))
        if path in selection.reasons:
            described[path] += f", since {selection.reasons[path]}"
    return described


def describe_others(selection: Selection) -> list[str]:
    """Return a line for each thing that changes besides the vault's files."""
    lines = []
    for file, count in Counter(selection.records.values()).items():
        lines.append(f"{counted(count, 'record')} in {file}")
    for old, new in selection.references.items():
        lines.append(f"{old} is renamed {new}")
    if selection.messages:
        lines.append(counted(len(selection.messages), "commit or tag message"))
    if selection.stray_objects:
        lines.append(f"{counted(len(selection.stray_objects), 'Git object')} that nothing refers to")
    return lines


def _describe_path(selection: Selection, versions: list[Version], new_path: str) -> str:
    taken = [selection.taken[version] for version in versions if version in selection.taken]
    removed = sum(one.data is None for one in taken)
    on_disk = [version for version in versions if version in selection.inventory.on_disk]
    if removed == len(versions):
        whole = f"the whole file, {counted(removed, 'version')}"
        return whole if on_disk else f"{whole} (in history only)"
    clauses = []
    if removed:
        clauses.append(f"{removed} of its {len(versions)} versions")
    parts = list(dict.fromkeys(part for one in taken for part in one.parts))
    if parts:
        clauses.append(
            f"from {counted(len(taken) - removed, 'version')}: {name_some(parts, _MOST_PARTS_NAMED)}"
        )
    if any(version not in selection.taken for version in on_disk):
        clauses.append("the current text stays")
    if new_path != versions[0].path:
        clauses.append(f"it is renamed {new_path}")
    return "; ".join(clauses)
