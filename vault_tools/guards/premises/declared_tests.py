"""Finds the tests that a source file declares, without running or importing it."""

import re
from typing import NamedTuple

# Strings and comments. Repeats are bounded or possessive, so that no file takes long to match.
_QUOTED = r'"(?:[^"\\\n]|\\.){0,2000}+"'
_SINGLE = r"'(?:[^'\\\n]|\\.){0,2000}+'"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"#.*|^=begin[\s\S]*?(?:^=end|\Z)"
_TEMPLATE = r"`(?:[^`\\]|\\[\s\S]){0,20000}+`"

# Each string literal is replaced by its number in quotes before the patterns below are matched.
_TITLE = r'(?P<title>"\d+")'
# it("adds"), describe.each([...])("a cart"), RSpec.describe "a cart"
_BLOCK = (
    r"(?:(?<![\w.$])|(?<=RSpec\.)|(?<=Deno\.))"
    r"(?:[xf]?(?:it|describe)|test|testWidgets|specify|scenario|context|suite|group|feature)"
    rf"(?:\.\w+(?:\((?:[^()]|\([^()]{{0,200}}+\)){{0,2000}}+\)|\"\d+\")?){{0,3}}(?:\(\s*+| ){_TITLE}"
)
_CLASS = r"\bclass (?P<name>\w*(?:Test|Spec)\w*)"
# @Test void adds(), [Fact] public void Adds()
_ANNOTATED = (
    r"(?:@(?:[\w.]{0,60}Test|TestFactory)\b|\[(?:Fact|Theory|Test|TestCase|TestMethod)\b)[^;]{0,600}?"
    r"\b(?:void|fun|func|Task|def|Stream<\w+>) +(?P<name>\w+|`[^`\n]+`) *\("
)


class _Language(NamedTuple):
    """Regular expressions for a language. Each of `patterns` has a group `name` or `title`."""

    comments: str
    strings: str
    patterns: tuple[str, ...]


_SCRIPT = _Language(comments=_SLASHES, strings=f"{_QUOTED}|{_SINGLE}|{_TEMPLATE}", patterns=(_BLOCK,))
_CLASSES = _Language(
    comments=_SLASHES,
    strings=f"{_TRIPLE}|{_QUOTED}|{_SINGLE}",
    patterns=(
        _ANNOTATED,
        _CLASS,
        _BLOCK,
        r"\b(?:public void|func|function) (?P<name>test\w+) *\(",
        rf"@DisplayName\({_TITLE}",
    ),
)
_RUBY = _Language(
    comments=_HASH, strings=f"{_QUOTED}|{_SINGLE}", patterns=(_BLOCK, _CLASS, r"\bdef (?P<name>test_\w+)")
)
_CPP = _Language(
    comments=_SLASHES,
    strings=f"{_QUOTED}|{_SINGLE}",
    patterns=(r"\bTEST(?:_[FP])?\(\w+,\s*(?P<name>\w+)", rf"\bTEST_CASE\({_TITLE}"),
)
_PYTHON = _Language(
    comments="#.*",
    strings=f"{_TRIPLE}|{_QUOTED}|{_SINGLE}",
    patterns=(r"^(?P<indent>[ \t]*+)(?:class|(?:async )?def(?= +test)) +(?P<name>\w+)",),
)
_GO = _Language(
    comments=_SLASHES,
    strings=f"{_QUOTED}|{_SINGLE}|`[^`]*+`",
    patterns=(
        r"^func (?:\([^)\n]*\) )?(?P<name>(?:Test|Benchmark|Fuzz|Example)\w*)\(",
        rf"\b(?:Run|It)\({_TITLE}",
    ),
)
_RUST = _Language(
    comments=_SLASHES,
    strings=r'r#"[\s\S]*?(?:"#|\Z)|"(?:[^"\\]|\\[\s\S])*+"?' + r"|'\\?.'",
    patterns=(r"#\[(?:\w+::)*(?:\w+_|rs)?test(?:_case)?\b[^{};]{0,600}?\bfn (?P<name>\w+)",),
)
_LANGUAGES = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "dart"), _SCRIPT),
    **dict.fromkeys(("java", "kt", "scala", "groovy", "cs", "swift", "php"), _CLASSES),
    **dict.fromkeys(("rb", "exs", "bats"), _RUBY),
    **dict.fromkeys(("c", "cc", "cpp"), _CPP),
    "py": _PYTHON,
    "go": _GO,
    "rs": _RUST,
}
_TEST_PATH = r"(?<![A-Za-z])(?:tests?|testing|specs?|e2e|cy)(?![a-z])|Test|Spec|IT\."


def is_source(path: str) -> bool:
    """Return whether a file is in one of the known languages."""
    return "." in path and _extension(path) in _LANGUAGES


def may_hold_tests(path: str) -> bool:
    """Return whether a file's path follows its language's convention for tests."""
    if path.endswith(".go"):
        return path.endswith("_test.go")
    if path.endswith(".rs"):
        # Rust keeps unit tests beside the code.
        return True
    return is_source(path) and re.search(_TEST_PATH, path) is not None


def find_declared(path: str, source: str) -> set[str]:
    """Return the names and titles of a file's tests and of their groups.

    A Python method is also there as `Class::name`.
    """
    language = _LANGUAGES[_extension(path)]
    code, literals = _strip_comments_and_strings(source, language)
    names = set()
    owner = ""
    for pattern in language.patterns:
        for match in re.finditer(pattern, code, re.MULTILINE):
            groups = match.groupdict()
            if "title" in groups:
                number = int(groups["title"].strip('"'))
                if number < len(literals):
                    names.add(literals[number])
                continue
            name = groups["name"].strip("`")
            if language is _PYTHON and "test" not in name.lower():
                continue
            names.add(name)
            if groups.get("indent") and name.startswith("test"):
                names.add(f"{owner}::{name}")
            else:
                owner = name
    return names


def _extension(path: str) -> str:
    return path.rpartition(".")[2]


def _strip_comments_and_strings(source: str, language: _Language) -> tuple[str, list[str]]:
    """Return the code without comments and with each string replaced by its number, and the strings."""
    literals: list[str] = []

    def replace(match: re.Match[str]) -> str:
        if match["comment"] is not None:
            return ""
        literals.append(re.sub(r"\\(\W)", r"\1", match[0][1:-1]))
        return f'"{len(literals) - 1}"'

    code = re.sub(f"(?P<comment>{language.comments})|{language.strings}", replace, source, flags=re.MULTILINE)
    return code, literals
