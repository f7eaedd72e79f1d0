"""Results and errors as JSON."""

import dataclasses
import json
from typing import Any

from vault_tools.errors import StaleError, VaultError
from vault_tools.text.display import escaped


def result_fields(result: Any) -> dict[str, object]:
    """Return the JSON object of a result."""
    return {"ok": True, **dataclasses.asdict(result)}


def error_fields(error: VaultError) -> dict[str, object]:
    """Return the JSON object of an error. A stale one has the current revision at both levels."""
    described = {"code": error.code, "message": error.message, "hint": error.hint}
    if isinstance(error, StaleError):
        return {"ok": False, "error": {**described, "revision": error.revision}, "revision": error.revision}
    return {"ok": False, "error": described}


def json_line(fields: dict[str, object]) -> str:
    """Return one line of JSON, with nothing in it that a terminal would act on."""
    return escaped(json.dumps(fields, ensure_ascii=False))


def canonical_line(fields: dict[str, object]) -> str:
    """Return such a line with sorted keys and no spaces, so that equal results are equal bytes."""
    return escaped(json.dumps(fields, ensure_ascii=False, sort_keys=True, separators=(",", ":")))
