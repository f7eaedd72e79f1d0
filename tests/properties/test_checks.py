import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from tests.properties.drawing import MARKDOWN, TEXT, UNICODE, WORDS, seeded
from vault_tools.guards.premises import declared_tests
from vault_tools.guards.premises.evaluation import evaluate, find_problem
from vault_tools.guards.premises.project_files import FolderTree

PATHS = st.lists(
    st.sampled_from(["a.txt", "src", "out", "..", ".", "/", "\\", "~", "C:", " ", "*", "x" * 300]) | TEXT,
    max_size=4,
).map("/".join)
# How each language declares a test, and how it makes a comment and a string of a line.
LANGUAGES = {
    "py": ("def test_{}(): pass", "test_{}", "# {}", 's = """\n{}\n"""'),
    "go": ("func Test_{}(t *testing.T) {{}}", "Test_{}", "/*\n{}\n*/", "var s = `\n{}\n`"),
    "rs": ("#[test] fn {}() {{}}", "{}", "// {}", 'const S: &str = r#"{}"#;'),
    "ts": ("it('{}', () => {{}})", "{}", "// {}", "const s = `{}`"),
    "java": ("@Test void {}() {{}}", "{}", "/* {} */", 'String s = "{}";'),
    "rb": ("it '{}' do end", "{}", "# {}", 's = "{}"'),
    "cpp": ("TEST(Suite, {}) {{}}", "{}", "// {}", 'auto s = "{}";'),
}


@seeded(100)
@given(PATHS)
def test_file_and_absent_are_opposites_and_neither_looks_outside(tmp_path, path):
    root = tmp_path / "project"
    if not root.exists():
        (root / "src").mkdir(parents=True)
        (root / "a.txt").touch()
        (root / "out").symlink_to(tmp_path, target_is_directory=True)
    path = path.replace("#", "")
    there = evaluate(f"File:{path}", FolderTree(root))
    absent = evaluate(f"absent:{path}", FolderTree(root))
    assert {there.state, absent.state} in ({"holds", "fails"}, {"unchecked"})
    assert there.detail
    if find_problem(f"file:{path}") or path.startswith("out/"):
        assert there.state == "unchecked"


@seeded(70)
@given(MARKDOWN, WORDS, UNICODE, st.sampled_from(["NFC", "NFD"]))
def test_text_is_found_in_a_file_however_that_was_saved(tmp_path, around, words, encoding, form):
    content = unicodedata.normalize(form, f"{'plain words ' * 40}{around} {words} {around}")
    (tmp_path / "a.txt").write_bytes(content.encode(encoding))
    assert evaluate(f"file:a.txt#{words}", FolderTree(tmp_path)).state == "holds"
    assert evaluate(f"file:a.txt#{words} and more", FolderTree(tmp_path)).state == "fails"


@seeded(70)
@given(st.sampled_from(list(LANGUAGES)), st.lists(st.sampled_from(["code", "comment", "string"]), max_size=6))
def test_a_test_in_a_comment_or_a_string_is_not_declared(suffix, places):
    declaration, name, comment, string = LANGUAGES[suffix]
    wrappers = {"code": "{}", "comment": comment, "string": string}
    lines = []
    expected = set()
    for number, place in enumerate(places):
        lines.append(wrappers[place].format(declaration.format(f"n{number}")))
        if place == "code":
            expected.add(name.format(f"n{number}"))
    assert declared_tests.find_declared(f"a.{suffix}", "\n".join(lines)) == expected


@seeded(70)
@given(
    st.lists(st.sampled_from(["test_a.py", "::", " > ", "#", "[", "/", "()", "'", "."]) | TEXT, max_size=5)
)
def test_no_name_holds_where_no_test_is_declared(tmp_path, pieces):
    (tmp_path / "test_a.py").write_text("x = 1\n")
    verdict = evaluate("test:" + "".join(pieces), FolderTree(tmp_path))
    assert verdict.state != "holds" or verdict.detail == "test_a.py exists"
