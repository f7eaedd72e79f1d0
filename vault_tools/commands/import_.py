"""`memory import`: bring in notes, chats, instruction files or an encrypted pack, as one commit."""

import os
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from vault_tools.core.requests import PATH_CHARS, Arg, Request
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError
from vault_tools.exchange import encrypted_pack, items, sources
from vault_tools.exchange.readers import memory_core
from vault_tools.services import discovered, importing, left_by_memory_core
from vault_tools.services.import_results import Imported
from vault_tools.services.passphrases import PassphraseOptions, get_passphrase
from vault_tools.text.phrases import CommandName, phrase

Format = Literal[
    "chatgpt",
    "claude-ai",
    "claude-code",
    "codex",
    "grok",
    "mcp-memory",
    "memory-core",
    "laos",
    "rules",
    "adr",
    "notes",
    "file",
    "pack",
]


@dataclass(frozen=True)
class Import(PassphraseOptions, Request[Imported]):
    """The arguments of `memory import`."""

    path: Annotated[
        str | None, Arg("a file, a folder, a ZIP archive or a pack", "PATH", limit=PATH_CHARS)
    ] = None
    _: KW_ONLY
    format: Annotated[
        Format | None,
        Arg(f"read it as one of {', '.join(get_args(Format))}", "NAME"),
    ] = None
    dry_run: Annotated[bool, Arg("say what would happen, and write nothing")] = False
    discover: Annotated[bool, Arg("list what this machine has for the project, and offer to import it")] = (
        False
    )
    yes: Annotated[bool, Arg("import all that is discovered, without asking")] = False
    global_: Annotated[bool, Arg("propose the rules for every project, not only this one")] = False
    only_here: Annotated[bool, Arg("only the transcripts of sessions in the project's folder")] = False
    again: Annotated[bool, Arg("also bring back what you removed after an earlier import")] = False


def import_path(session: Session, request: Import) -> Imported:
    """Read a file or a folder and write what is new in it, or list what could be imported."""
    if request.discover == bool(request.path):
        message = phrase("{command} needs either a PATH or {--discover}.", command=CommandName("import"))
        raise UsageError(message, "`memory import --discover` finds paths.")
    if not request.path:
        return _discover(session, request)
    path = _resolve_source(session, request.path)
    if not memory_core.names_projects(path):
        # Refuses a call without a project before anything is read.
        session.project()
    found = _read(session, request, path)
    return importing.import_items(session, found, sources.display_path(path), request.dry_run, request.again)


def _resolve_source(session: Session, typed: str) -> Path:
    """Return the path to read. A link to a file keeps its name, which may be all that tells its format."""
    path = Path(os.path.abspath(os.path.expanduser(typed)))
    if not os.path.exists(path):
        raise NotFoundError(f"There is no {path}.", "Check the path. `memory import --discover` finds some.")
    real = Path(os.path.realpath(path))
    if real.is_relative_to(os.path.realpath(session.vault.root)):
        raise UsageError(f"{path} is in the vault already.", "`memory commit` records what you put there.")
    if real.is_dir():
        return real
    return Path(os.path.realpath(path.parent), path.name)


def _read(session: Session, request: Import, path: Path) -> items.Found:
    """Return the items of an encrypted pack, a folder or any other file."""
    options = importing.make_options(session, is_global=request.global_, only_here=request.only_here)
    has_passphrase = request.password is not None or request.password_file is not None
    is_encrypted = request.format == "pack" or has_passphrase
    if path.is_dir() and not is_encrypted:
        return importing.read_path(session, path, request.format, options)
    source = sources.file_at(path, (path.name,))
    if isinstance(source, items.Skipped):
        return iter([source])
    if is_encrypted or (not request.format and encrypted_pack.recognises(source)):
        return encrypted_pack.read(source, get_passphrase(session, request), options)
    return importing.read_path(session, path, request.format, options)


def _discover(session: Session, request: Import) -> Imported:
    """List what this machine has for the project, and import all of it if the person says yes."""
    sources_found = discovered.find_sources(session)
    # Other projects may not belong in this workspace, so they are only named.
    for advice in left_by_memory_core.describe(session.vault, but_for=sources_found.slug):
        session.warn(advice)
    wants_import = request.yes or (not request.dry_run and discovered.ask_to_import(session, sources_found))
    if wants_import:
        return discovered.import_all(session, sources_found, dry_run=request.dry_run, again=request.again)
    return Imported(session.vault.workspace, found=sources_found.describe(), command=sources_found.command)
