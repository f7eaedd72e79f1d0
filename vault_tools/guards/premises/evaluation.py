"""Says whether a lesson's premise still holds, by looking at a project's files and running nothing."""

import posixpath
import re
from typing import Literal, NamedTuple
from unicodedata import normalize

from vault_tools.guards.premises import declared_tests
from vault_tools.guards.premises.project_files import Listing, Tree, Unreadable, is_foreign
from vault_tools.guards.premises.syntax import parse_check
from vault_tools.text.decoding import decode_unicode, with_line_feeds

# The search for a test gives up after this much.
SEARCHED_FILES = 5_000
SEARCHED_BYTES = 32 * 1024 * 1024

# Files are searched first if their path has words of the test's name: the first few that are not short.
_NAME_WORD = "[a-z]{4,}"
_NAME_WORDS = 8


class CheckResult(NamedTuple):
    """Whether a premise holds, and why."""

    state: Literal["holds", "fails", "unchecked"]
    detail: str


class _TestId(NamedTuple):
    """The parts of `tests/test_cart.py::test_total`. Either may be empty."""

    path: str
    name: str


def find_problem(check: str) -> str | None:
    """Return why a check of a known form can never be evaluated, or None. Free text has no problem."""
    form, subject = parse_check(check)
    if not form:
        return None
    if not subject:
        return f"`{form}:` needs something after the colon"
    if re.search("[\0\ud800-\udfff]", subject):
        return "the check holds a character that no name or command can"
    if form == "file":
        path, mark, text = subject.partition("#")
        if mark and not text:
            return "there is no text after `#`"
        return _path_problem(path.strip())
    if form == "absent":
        return _path_problem(subject)
    if form == "test" and (path := _parse_test_id(subject).path):
        return _path_problem(path)
    return None


def evaluate(check: str, tree: Tree) -> CheckResult:
    """Test a check against a project's files. A `cmd:` check is left unchecked."""
    form, subject = parse_check(check)
    if not form:
        return CheckResult("unchecked", "not a file:, absent:, test: or cmd: check")
    if reason := find_problem(check):
        return CheckResult("unchecked", reason)
    if form == "cmd":
        return CheckResult("unchecked", "a command runs only under `memory run-checks`")
    evaluators = {"file": _evaluate_file, "absent": _evaluate_absent, "test": _evaluate_test}
    try:
        return evaluators[form](subject, tree)
    except Unreadable as error:
        return CheckResult("unchecked", str(error))


def _path_problem(path: str) -> str | None:
    if not path:
        return "the path is empty"
    if re.match(r"[/\\]|~(?:[/\\]|$)|[A-Za-z]:", path):
        return f"{path} is not relative to the project's root"
    if ".." in re.split(r"[/\\]", path):
        return f"{path} has `..` in it"
    if "*" in path:
        return f"{path} is a pattern, and a check names one path"
    return None


def _normalize_path(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/"))


def _to_text(content: bytes) -> str:
    """Read a file as Unicode only. A wrong guess at a code page would call a good lesson stale."""
    return with_line_feeds(decode_unicode(content)).replace("\r\n", "\n")


def _evaluate_file(subject: str, tree: Tree) -> CheckResult:
    path, _, text = subject.partition("#")
    path = _normalize_path(path)
    if not tree.exists(path):
        return CheckResult("fails", f"{path} does not exist")
    if not text:
        return CheckResult("holds", f"{path} exists")
    content = _to_text(tree.read(path))
    if normalize("NFC", text) in normalize("NFC", content):
        return CheckResult("holds", f"{path} contains {text}")
    if "\ufffd" in content and not text.isascii():
        return CheckResult("unchecked", f"{path} is not UTF-8")
    return CheckResult("fails", f"{path} does not contain {text}")


def _evaluate_absent(subject: str, tree: Tree) -> CheckResult:
    path = _normalize_path(subject)
    if tree.exists(path):
        return CheckResult("fails", f"{path} exists")
    return CheckResult("holds", f"{path} does not exist")


def _evaluate_test(subject: str, tree: Tree) -> CheckResult:
    test = _parse_test_id(subject)
    files = _files_to_search(test, tree)
    is_complete = files.complete
    bytes_read = 0
    for files_read, path in enumerate(files.paths):
        if files_read >= SEARCHED_FILES or bytes_read > SEARCHED_BYTES:
            is_complete = False
            break
        try:
            content = tree.read(path)
        except Unreadable:
            if test.path:
                raise
            is_complete = False
            continue
        bytes_read += len(content)
        if not test.name:
            return CheckResult("holds", f"{path} exists")
        if _declares(path, _to_text(content), test.name):
            return CheckResult("holds", f"{path} declares {test.name}")
    if is_complete:
        return CheckResult("fails", f"there is no test {subject}")
    return CheckResult("unchecked", f"{subject} was not found, but not every test file could be searched")


def _parse_test_id(subject: str) -> _TestId:
    """Split `PATH::NAME` or `PATH > NAME`. A subject that starts with no source file is all name."""
    path, _, name = re.sub("^([^ ]+) > ", r"\1::", subject).partition("::")
    test = _TestId(path=path.strip(), name=name.strip())
    # A title may end like a file's name: `loads config.js`.
    is_title = " " in test.path and not test.name
    if is_title or not declared_tests.is_source(test.path):
        return _TestId(path="", name=subject)
    return test


def _files_to_search(test: _TestId, tree: Tree) -> Listing:
    """Return the files that may declare a test, the likeliest first."""
    if test.path:
        named = _normalize_path(test.path)
        if tree.exists(named):
            return Listing(paths=(named,))
        # The path may be relative to a package inside the repository.
        paths = [path for path in tree.listing().paths if path.endswith(f"/{named}")]
    else:
        paths = [path for path in tree.listing().paths if declared_tests.may_hold_tests(path)]
    paths = [path for path in paths if not any(map(is_foreign, path.split("/")[:-1]))]
    words = re.findall(_NAME_WORD, re.sub("(?=[A-Z])", " ", test.name).lower())[:_NAME_WORDS]
    paths.sort(key=lambda path: -sum(word in path.lower() for word in words))
    return Listing(paths=tuple(paths), complete=tree.listing().complete)


def _declares(path: str, source: str, name: str) -> bool:
    """Return whether a file declares a test, whose name may start with its class or its groups."""
    name = _as_declared(path, name)
    separator = " > | › |::" if " " in name else r"::|[#.]"
    *owners, last = re.split(separator, name)
    # A quick test that spares most files the parsing.
    longest_word = max(re.findall(r"\w+", last), key=len, default="")
    if longest_word not in source:
        return False
    names = declared_tests.find_declared(path, source)
    if name in names:
        return True
    owner = owners[-1] if owners else ""
    if path.endswith(".py") and owner[:1].isupper():
        return f"{owner}::{last}" in names
    return last in names and re.search(rf"(?<!\w){re.escape(owner)}(?!\w)", f"{path} {source}") is not None


def _as_declared(path: str, name: str) -> str:
    """Return a test's name without what a test runner adds to it: quotes, parameters and parentheses."""
    is_quoted = len(name) > 2 and name[0] == name[-1] and name[0] in "'\"`"
    if is_quoted:
        name = name[1:-1]
    if path.endswith(".py"):
        name = name.partition("[")[0]
    elif path.endswith(".go") and name.startswith("Test"):
        # Sub-tests are often named at run time, from a table.
        name = name.partition("/")[0]
    if " " not in name:
        name = name.removesuffix("()")
    return name
