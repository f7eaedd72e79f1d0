"""Results and errors as JSON."""

import dataclasses
import json
from typing import Any

from vault_tools.errors import StaleError, VaultError
from vault_tools.text.display import escaped


def result_fields(result: Any) -> dict[str, object]:
    return {"ok": True, **dataclasses.asdict(result)}


def error_fields(error: VaultError) -> dict[str, object]:
    described = {"code": error.code, "message": error.message, "hint": error.hint}
    if isinstance(error, StaleError):
        return {"ok": False, "error": {**described, "revision": error.revision}, "revision": error.revision}
    return {"ok": False, "error": described}


def json_line(fields: dict[str, object]) -> str:
    return escaped(json.dumps(fields, ensure_ascii=False))


def canonical_line(fields: dict[str, object]) -> str:
    return escaped(json.dumps(fields, ensure_ascii=False, sort_keys=True, separators=(",", ":")))
