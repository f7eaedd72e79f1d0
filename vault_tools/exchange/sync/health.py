"""What `doctor` says about sync: the states that stop one, and those that an earlier one has left."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.erasure.contents import id_in
from vault_tools.vault import layout
from vault_tools.vault.git import left_out, stray_references
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.secrets.sealing import has_sealed_name


class Symptom(NamedTuple):
    """Something that is wrong or worth knowing, and what to do about it."""

    message: str
    hint: str
    path: str | None = None
    is_problem: bool = True


def examine(repository: Repository) -> Iterator[Symptom]:
    """Yield what can be seen without the network."""
    strays = stray_references.find(repository)
    for error in strays:
        yield Symptom(error.message, error.hint)
    if not strays:
        for name in Remote(repository).unmerged_branches():
            message = f"The remote's branch {name} has commits that this vault lacks."
            yield Symptom(message, "`memory sync` joins them.")
    for file in sorted(repository.root.glob("vault-[0-9]*.yaml")):
        hint = f"Copy what you want of it to {layout.SETTINGS}, above all `review: strict`, and delete it."
        yield Symptom("A sync set these settings aside, so they are not in force.", hint, file.name)
    yield from _find_plain_copies(repository)
    if unwritten := sorted(left_out.paths(repository)):
        message = f"Tracked files that sync does not write here: {len(unwritten)}, such as {unwritten[0]}."
        command = repository.command("checkout --ignore-skip-worktree-bits -- PATH")
        hint = f"If you trust one, `{command}` writes it."
        yield Symptom(message, hint, is_problem=False)


def _find_plain_copies(repository: Repository) -> Iterator[Symptom]:
    """Yield each committed entry that has the id of a sealed one."""
    files = {path: revision for area in layout.AREAS for path, revision in repository.committed_below(area)}
    sealed = {id_in(repository.blob(files[path]) or b""): path for path in files if has_sealed_name(path)}
    if not sealed:
        return
    for path, revision in files.items():
        entry_id = id_in(repository.blob(revision) or b"")
        if entry_id and entry_id in sealed and not has_sealed_name(path):
            hint = f"Run `memory restricted seal {path}`, or retire it."
            yield Symptom(f"It is a plain copy of {sealed[entry_id]}.", hint, path)
