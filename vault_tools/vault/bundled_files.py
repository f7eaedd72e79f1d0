"""Finds the folders that ship beside the code: inside the package in a wheel, next to it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def folder(name: str) -> Path:
    """Return where the folder `skills` or `templates` is."""
    if (_PACKAGE / name).is_dir():
        return _PACKAGE / name
    return _PACKAGE.parent / name


def template(name: str) -> str:
    """Return the text of a file below `templates`."""
    return (folder("templates") / name).read_text(encoding="utf-8")
