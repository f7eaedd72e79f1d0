"""Which tests a source file declares, read without running or importing it."""

import re
from typing import NamedTuple

_QUOTED = r'"(?:[^"\\\n]|\\.){0,2000}+"'
_SINGLE = r"'(?:[^'\\\n]|\\.){0,2000}+'"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"#.*|^=begin[\s\S]*?(?:^=end|\Z)"
_TEMPLATE = r"`(?:[^`\\]|\\[\s\S]){0,20000}+`"
# Each string literal is replaced by its number in quotes before the patterns below are matched.
_TITLE = r'(?P<title>"\d+")'
_BLOCK = (
    r"(?:(?<![\w.$])|(?<=RSpec\.)|(?<=Deno\.))"
    r"(?:[xf]?(?:it|describe)|test|testWidgets|specify|scenario|context|suite|group|feature)"
    rf"(?:\.\w+(?:\((?:[^()]|\([^()]{{0,200}}+\)){{0,2000}}+\)|\"\d+\")?){{0,3}}(?:\(\s*+| ){_TITLE}"
)
_CLASS = r"\bclass (?P<name>\w*(?:Test|Spec)\w*)"
_ANNOTATED = (
    r"(?:@(?:[\w.]{0,60}Test|TestFactory)\b|\[(?:Fact|Theory|Test|TestCase|TestMethod)\b)[^;]{0,600}?"
    r"\b(?:void|fun|func|Task|def|Stream<\w+>) +(?P<name>\w+|`[^`\n]+`) *\("
)


class _Language(NamedTuple):
    comments: str
    strings: str
    patterns: tuple[str, ...]


_SCRIPT = _Language(_SLASHES, f"{_QUOTED}|{_SINGLE}|{_TEMPLATE}", (_BLOCK,))
_CLASSES = _Language(
    _SLASHES,
    f"{_TRIPLE}|{_QUOTED}|{_SINGLE}",
    (
        _ANNOTATED,
        _CLASS,
        _BLOCK,
        r"\b(?:public void|func|function) (?P<name>test\w+) *\(",
        rf"@DisplayName\({_TITLE}",
    ),
)
_RUBY = _Language(_HASH, f"{_QUOTED}|{_SINGLE}", (_BLOCK, _CLASS, r"\bdef (?P<name>test_\w+)"))
_CPP = _Language(
    _SLASHES,
    f"{_QUOTED}|{_SINGLE}",
    (r"\bTEST(?:_[FP])?\(\w+,\s*(?P<name>\w+)", rf"\bTEST_CASE\({_TITLE}"),
)
_PYTHON = _Language(
    "#.*",
    f"{_TRIPLE}|{_QUOTED}|{_SINGLE}",
    (r"^(?P<indent>[ \t]*+)(?:class|(?:async )?def(?= +test)) +(?P<name>\w+)",),
)
_GO = _Language(
    _SLASHES,
    f"{_QUOTED}|{_SINGLE}|`[^`]*+`",
    (r"^func (?:\([^)\n]*\) )?(?P<name>(?:Test|Benchmark|Fuzz|Example)\w*)\(", rf"\b(?:Run|It)\({_TITLE}"),
)
_RUST = _Language(
    _SLASHES,
    r'r#"[\s\S]*?(?:"#|\Z)|"(?:[^"\\]|\\[\s\S])*+"?' + r"|'\\?.'",
    (r"#\[(?:\w+::)*(?:\w+_|rs)?test(?:_case)?\b[^{};]{0,600}?\bfn (?P<name>\w+)",),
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


def is_source(path: str) -> bool:
    return "." in path and path.rpartition(".")[2] in _LANGUAGES


def may_hold_tests(path: str) -> bool:
    if path.endswith(".go"):
        return path.endswith("_test.go")
    marked = r"(?<![A-Za-z])(?:tests?|testing|specs?|e2e|cy)(?![a-z])|Test|Spec|IT\."
    return is_source(path) and (path.endswith(".rs") or re.search(marked, path) is not None)


def declared(path: str, source: str) -> set[str]:
    """The names and titles of tests and their groups. A Python method is also there as `Class::name`."""
    language = _LANGUAGES[path.rpartition(".")[2]]
    literals: list[str] = []

    def blank(match: re.Match[str]) -> str:
        if match["comment"] is not None:
            return ""
        literals.append(re.sub(r"\\(\W)", r"\1", match[0][1:-1]))
        return f'"{len(literals) - 1}"'

    code = re.sub(f"(?P<comment>{language.comments})|{language.strings}", blank, source, flags=re.MULTILINE)
    names = set()
    owner = ""
    for pattern in language.patterns:
        for match in re.finditer(pattern, code, re.MULTILINE):
            found = match.groupdict()
            if "title" in found:
                number = int(found["title"][1:-1])
                names.update(literals[number : number + 1])
                continue
            name = found["name"].strip("`")
            if "indent" in found and "test" not in name.lower():
                continue
            names.add(name)
            if found.get("indent") and name.startswith("test"):
                names.add(f"{owner}::{name}")
            else:
                owner = name
    return names
