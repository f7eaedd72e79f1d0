"""What one MCP server offers: its tools, and the part of the vault that they can reach."""

from pathlib import Path
from typing import Any

from mcp import types

from vault_tools.commands.table import COMMANDS, Command
from vault_tools.core.caller import Scope
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.frontends import schemas
from vault_tools.guards.premises.syntax import looks_like_command
from vault_tools.local import bindings
from vault_tools.services import lookup
from vault_tools.vault import layout, naming, paths

# A model may not vouch for a secret, say who it is or answer for the person. The rest is for terminals.
_WITHHELD = ("allow_secret", "source", "yes", "plan", "resume", "verify", "explain")

_ADVICE = {
    "search": "Do it before a task, with 3 to 6 short keywords as a list. It may well find nothing.",
    "context": "Call it as a task starts: preferences and standing guidance, then what bears on it.",
    "read": "The result has each file's revision.",
    "capture": "Only when asked to. The person is shown the text; without a yes it is a candidate.",
    "remember": "Only when asked to. The person is shown the text; without a yes it is a candidate.",
    "propose": "For what you learned by yourself. Give premise, guidance and why, or only text.",
    "inbox": "A candidate is not guidance: do not follow it.",
    "review accept": "The person is shown the text, and nothing happens without their yes.",
    "rollback": "The person is shown the text, and nothing happens without their yes.",
    "forget": "It cannot be undone. The person is shown what would go, and nothing does without their yes.",
    "scratch": "Nobody reviews it, and it is not guidance. Without text it lists the notes.",
    "observe": "Pass the person's own words, or what they accepted or refused.",
    "prefs": "Follow only the active ones.",
    "checkpoint": "Use a new idempotency_key for each batch of turns, and the same one on a retry.",
    "log write": "For a choice between real alternatives that may be questioned later. It is never changed.",
    "handoff write": "Only when asked. It replaces the slot: pass the revision you read as base, or `new`.",
    "diff": "`history` has the version numbers.",
}


class Toolset:
    def __init__(self, session: Session, read_only: bool) -> None:
        self._vault, self._checkout = session.vault, session.checkout
        self.slug, self._no_llm = session.slug, session.scope.no_llm
        self.operations = operations(read_only)

    def tools(self) -> list[types.Tool]:
        return [
            types.Tool(
                name=name,
                description=f"{row.summary}. {_ADVICE.get(row.name, '')}".strip(),
                input_schema=input_schema(row, bool(self.slug)),
                output_schema=schemas.of_result(row),
                annotations=types.ToolAnnotations(
                    read_only_hint=row.level == "R",
                    destructive_hint=row.level != "R" and not _only_adds(row),
                    idempotent_hint=row.level == "R",
                    open_world_hint=False,
                ),
            )
            for name, row in self.operations.items()
        ]

    def keys(self, operation: Command) -> list[str]:
        return list(input_schema(operation, bool(self.slug))["properties"])

    def checked(self, operation: Command, given: dict[str, Any]) -> tuple[dict[str, Any], Scope]:
        """A call's values, and where it acts."""
        values, known = dict(given), self.keys(operation)
        if unknown := values.keys() - known:
            raise UsageError(f"This tool takes no {min(unknown)[:100]!r}.", f"It takes: {', '.join(known)}.")
        if looks_like_command(str(values.get("check"))):
            raise UsageError("No tool takes a command.", "Use a file:, absent: or test: check, or none.")
        if not isinstance(slug := values.pop("slug", None), str | None):
            raise UsageError("slug must be text.", "`status` lists the projects.")
        if self.slug and operation.name == "forget":
            self._require_ours(values.get("path"))
        return values, self.scope(naming.slug(slug) if slug else None)

    def scope(self, slug: str | None = None) -> Scope:
        slug = self.slug or slug
        return Scope(
            str(self._vault.root), None, self._folder(slug), slug, global_ok=True, no_llm=self._no_llm
        )

    def _require_ours(self, named: object) -> None:
        """`forget` follows a path anywhere in the vault, and a fixed project is all that a tool may reach."""
        for path in named if isinstance(named, list) else [named]:
            is_path = isinstance(path, str) and lookup.is_path(path)
            if is_path and layout.slug_of(paths.clean(str(path))) not in (None, self.slug):
                raise lookup.not_found(str(path))

    def _folder(self, slug: str | None) -> str | None:
        """The server's own folder, unless that is another project's; else one that is bound to `slug`."""
        bound = bindings.bindings(self._vault).folders
        if self._checkout and (self.slug or not slug or bound.get(str(self._checkout.home), slug) == slug):
            return str(self._checkout.root)
        return next((folder for folder in bound if bound[folder] == slug and Path(folder).is_dir()), None)


def operations(read_only: bool) -> dict[str, Command]:
    """By the name of their tool."""
    return {
        name.replace(" ", "_"): row
        for name, row in COMMANDS.items()
        if "mcp" in row.frontends and (row.level == "R" or not read_only)
    }


def input_schema(operation: Command, has_project: bool) -> schemas.Schema:
    schema = schemas.of_request(operation, (*_WITHHELD, *["all"] * has_project))
    if check := schema["properties"].get("check"):
        check["description"] = (
            "how to test the premise in the project: file:PATH[#TEXT], absent:PATH or test:NAME"
        )
    if not has_project:
        text = "the project, as `status` lists them; without it, entries are the global ones"
        schema["properties"]["slug"] = {"type": "string", "description": text}
    return schema


def _only_adds(operation: Command) -> bool:
    """An operation that takes a revision, or needs a person, can replace something. A capture cannot."""
    replaces = operation.level == "P" or "base" in operation.request_type().__dataclass_fields__
    return not replaces or operation.name == "capture"
