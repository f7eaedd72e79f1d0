"""Say whether a lesson's premise still holds, by looking at a project's files and running nothing."""

import posixpath
import re
from typing import Literal, NamedTuple
from unicodedata import normalize

from vault_tools.guards.premises import declared_tests
from vault_tools.guards.premises.project_files import Tree, Unreadable, is_foreign
from vault_tools.guards.premises.syntax import parse_check
from vault_tools.text.decoding import encoding_of, with_line_feeds

SEARCHED_FILES = 5_000
SEARCHED_BYTES = 32 * 1024 * 1024


class CheckResult(NamedTuple):
    state: Literal["holds", "fails", "unchecked"]
    detail: str


def problem(check: str) -> str | None:
    """Why a check of a known form can never be evaluated. Free text has no problem."""
    form, subject = parse_check(check)
    if not form:
        return None
    if not subject:
        return f"`{form}:` needs something after the colon"
    if re.search("[\0\ud800-\udfff]", subject):
        return "the check holds a character that no name or command can"
    if form == "cmd":
        return None
    if form == "test":
        path = _test_file(subject)[0]
        return _path_problem(path) if path else None
    path, mark, text = subject.partition("#") if form == "file" else (subject, "", "")
    return "there is no text after `#`" if mark and not text else _path_problem(path.strip())


def evaluate(check: str, tree: Tree) -> CheckResult:
    form, subject = parse_check(check)
    if not form:
        return CheckResult("unchecked", "not a file:, absent:, test: or cmd: check")
    if reason := problem(check):
        return CheckResult("unchecked", reason)
    if form == "cmd":
        return CheckResult("unchecked", "a command runs only under `memory run-checks`")
    try:
        return {"file": _file, "absent": _absent, "test": _test}[form](subject, tree)
    except Unreadable as error:
        return CheckResult("unchecked", str(error))


def _path_problem(path: str) -> str | None:
    if not path:
        return "the path is empty"
    if re.match(r"[/\\]|~(?:[/\\]|$)|[A-Za-z]:", path):
        return f"{path} is not relative to the project's root"
    if ".." in re.split(r"[/\\]", path):
        return f"{path} has `..` in it"
    return f"{path} is a pattern, and a check names one path" if "*" in path else None


def _normal(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/"))


def _text(content: bytes) -> str:
    """Only Unicode: a code page would be a guess, and a wrong one would call a good lesson stale."""
    mark, encoding = encoding_of(content)
    encoding = encoding if encoding.startswith("utf") else "utf-8"
    return with_line_feeds(content[len(mark) :].decode(encoding, "replace")).replace("\r\n", "\n")


def _file(subject: str, tree: Tree) -> CheckResult:
    path, _, text = subject.partition("#")
    path = _normal(path)
    if not tree.exists(path):
        return CheckResult("fails", f"{path} does not exist")
    if not text:
        return CheckResult("holds", f"{path} exists")
    content = _text(tree.read(path))
    if normalize("NFC", text) in normalize("NFC", content):
        return CheckResult("holds", f"{path} contains {text}")
    if "\ufffd" in content and not text.isascii():
        return CheckResult("unchecked", f"{path} is not UTF-8")
    return CheckResult("fails", f"{path} does not contain {text}")


def _absent(subject: str, tree: Tree) -> CheckResult:
    path = _normal(subject)
    if tree.exists(path):
        return CheckResult("fails", f"{path} exists")
    return CheckResult("holds", f"{path} does not exist")


def _test_file(subject: str) -> tuple[str, str]:
    """Split `tests/test_cart.py::test_total`. The path is empty if the name does not start with one."""
    path, _, name = (part.strip() for part in re.sub("^([^ ]+) > ", r"\1::", subject).partition("::"))
    return (path, name) if declared_tests.is_source(path) and (name or " " not in path) else ("", subject)


def _test(subject: str, tree: Tree) -> CheckResult:
    path, name = _test_file(subject)
    path = path and _normal(path)
    if path and tree.exists(path):
        paths, complete = [path], True
    else:
        listing = tree.listing()
        paths, complete = _likely_first(listing.paths, path, name), listing.complete
    budget = SEARCHED_BYTES
    for count, candidate in enumerate(paths):
        if count >= SEARCHED_FILES or budget < 0:
            complete = False
            break
        try:
            content = tree.read(candidate)
        except Unreadable:
            if path:
                raise
            complete = False
            continue
        budget -= len(content)
        if not name or _declares(candidate, _text(content), name):
            return CheckResult("holds", f"{candidate} declares {name}" if name else f"{candidate} exists")
    if complete:
        return CheckResult("fails", f"there is no test {subject}")
    return CheckResult("unchecked", f"{subject} was not found, but not every test file could be searched")


def _likely_first(paths: tuple[str, ...], ending: str, name: str) -> list[str]:
    """A node id may be relative to a package inside the repository, so its path is matched as an ending."""
    words = re.findall("[a-z]{4,}", re.sub("(?=[A-Z])", " ", name).lower())[:8]
    found = [
        path
        for path in paths
        if (path.endswith(f"/{ending}") if ending else declared_tests.may_hold_tests(path))
        and not any(map(is_foreign, path.split("/")[:-1]))
    ]
    return sorted(found, key=lambda path: -sum(word in path.lower() for word in words))


def _declares(path: str, source: str, name: str) -> bool:
    name = name[1:-1] if len(name) > 2 and name[0] == name[-1] and name[0] in "'\"`" else name
    if path.endswith(".py"):
        name = name.partition("[")[0]
    elif path.endswith(".go") and name.startswith("Test"):
        # Sub-tests are often named at run time, from a table.
        name = name.partition("/")[0]
    name = name.removesuffix("()") if " " not in name else name
    *owners, last = re.split(" > | › |::" if " " in name else r"::|[#.]", name)
    if max(re.findall(r"\w+", last), key=len, default="") not in source:
        return False
    names = declared_tests.declared(path, source)
    if name in names:
        return True
    owner = owners[-1] if owners else ""
    if path.endswith(".py") and owner[:1].isupper():
        return f"{owner}::{last}" in names
    return last in names and re.search(rf"(?<!\w){re.escape(owner)}(?!\w)", f"{path} {source}") is not None
