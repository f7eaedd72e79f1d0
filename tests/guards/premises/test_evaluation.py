"""Premise checks tell the truth about a project and stay inside it."""

import os

import pytest

from vault_tools.guards.premises import evaluation, project_files
from vault_tools.guards.premises.evaluation import evaluate, find_problem
from vault_tools.guards.premises.project_files import FolderTree

FILES = {
    "package.json": '{"packageManager": "pnpm@9.1.0", "color": "#fff"}',
    "app/[id]/page.tsx": "",
    "src/db.py": "def test_connection(): ...",
    "tests/test_cart.py": '''
"""
def test_in_docstring(): ...
"""
# def test_in_comment(): ...
async def test_total_with_tax(): test_only_called()
class TestCart:
    def test_empty(self): ...
class TestOrder:
    def test_paid(self): ...
''',
    "api/tests/test_auth.py": "def test_login(): ...",
    "pkg/cart_test.go": "// func TestOld(t *testing.T) {}\nfunc TestCheckout(t *testing.T) {}",
    "src/parser.rs": """
fn helper<'a>(x: &'a str) { let quote = '"'; }
mod tests {
    #[tokio::test]
    #[ignore]
    async fn parses_empty() {}
    fn fixture() {}
}""",
    "web/cart.test.ts": """
const url = "http://localhost/*"; const name = "only a string";
describe("Cart", () => {
  it('doesn\\'t lose items', () => {});
  test.each([[1, f(2)]])(
    `adds up`, () => {});
  /* it("was removed", () => {}); */
  pattern.test("an argument");
});""",
    "src/test/java/CartTest.java": """
class CartTest {
  @ParameterizedTest @ValueSource(ints = {1, 2})
  void rejectsNegative(int n) { build(); }
  private void build() {}
}""",
    "spec/cart_spec.rb": "RSpec.describe Cart do\n  it 'starts empty' do\n  end\n  # it 'is gone' do\nend",
    "node_modules/lib/a.test.js": "it('belongs to a dependency', f)",
    "env/pyvenv.cfg": "",
    "env/lib/test_x.py": "def test_installed(): ...",
}


@pytest.fixture
def root(tmp_path):
    for path, text in FILES.items():
        file = tmp_path / "project" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return tmp_path / "project"


def state(check, root):
    return evaluate(check, FolderTree(root)).state


@pytest.mark.parametrize(
    "check",
    [
        "file:package.json",
        "file: ./src/",
        "file:app/[id]/page.tsx",
        "file:package.json#pnpm@",
        'file:package.json#"#fff"',
        "absent:package-lock.json",
        "absent:package.json/inner",
        "test:test_total_with_tax",
        "test:TestCart",
        "test:tests/test_cart.py",
        "test:tests/test_cart.py::TestCart::test_empty[a::b-1.5]",
        "test:tests.test_cart.TestOrder.test_paid",
        "test:tests/test_auth.py::test_login",
        "test:TestCheckout/empty_cart",
        "test:parser::tests::parses_empty",
        "test:doesn't lose items",
        'test:"adds up"',
        "test:web/cart.test.ts > Cart > adds up",
        "test:CartTest#rejectsNegative",
        "test:starts empty",
    ],
)
def test_a_check_that_is_true_of_the_project_holds(check, root):
    assert state(check, root) == "holds"


@pytest.mark.parametrize(
    "check",
    [
        "file:yarn.lock",
        "file:yarn.lock#x",
        "file:package.json#pnpm@8",
        "absent:src",
        "test:test_total",
        "test:test_in_docstring",
        "test:test_in_comment",
        "test:test_only_called",
        "test:test_connection",
        "test:test_installed",
        "test:tests/test_cart.py::TestCart::test_paid",
        "test:tests/test_cart.py::test_login",
        "test:tests/test_gone.py::test_login",
        "test:TestOld",
        "test:fixture",
        "test:adds",
        "test:was removed",
        "test:only a string",
        "test:an argument",
        "test:belongs to a dependency",
        "test:build",
        "test:OrderTest#rejectsNegative",
        "test:is gone",
    ],
)
def test_a_check_that_is_false_of_the_project_fails(check, root):
    assert state(check, root) == "fails"


@pytest.mark.parametrize(
    "check",
    [
        "file:",
        "file:#x",
        "file:a#",
        "file:/a",
        "absent:../a",
        "absent:a\\..\\b",
        "absent:*.lock",
        "file:C:\\a",
        "file:~/a",
        "file:a\0",
        "test:../test_a.py::test_a",
        "cmd: ",
    ],
)
def test_a_check_that_can_never_work_has_a_problem(check, root):
    verdict = evaluate(check, FolderTree(root))
    assert verdict.state == "unchecked"
    assert verdict.detail
    assert verdict.detail == find_problem(check)


@pytest.mark.parametrize("check", ["cmd:touch ran", "ask the team", "url:somewhere", ""])
def test_commands_and_free_text_are_accepted_but_not_evaluated(check, root):
    assert find_problem(check) is None
    assert state(check, root) == "unchecked"
    assert not (root / "ran").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_out_loops_and_pipes_are_unchecked(root):
    (root.parent / "test_outside.py").write_text("def test_outside(): ...")
    (root / "out").symlink_to(root.parent)
    (root / "loop").symlink_to("loop")
    (root / "inside").symlink_to("package.json")
    os.mkfifo(root / "test_pipe.py")
    for check in ("file:out/test_outside.py#def", "absent:out/x", "file:loop", "file:test_pipe.py#x"):
        assert state(check, root) == "unchecked"
    assert state("test:test_outside", root) == "unchecked"
    assert state("file:inside#pnpm", root) == "holds"


def test_a_missing_project_proves_nothing(tmp_path):
    assert {state(check, tmp_path / "gone") for check in ("file:a", "absent:a", "test:a")} == {"unchecked"}


def test_text_is_found_in_utf16(root):
    (root / "wide.txt").write_text("数据库", encoding="utf-16")
    assert state("file:wide.txt#数据", root) == "holds"


@pytest.mark.parametrize(
    ("module", "limit"),
    [(evaluation, "SEARCHED_FILES"), (evaluation, "SEARCHED_BYTES"), (project_files, "LISTED_ENTRIES")],
)
def test_a_search_that_reaches_a_limit_leaves_the_check_unchecked(module, limit, root, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    assert state("test:test_missing", root) == "unchecked"
    assert state("test:tests/test_cart.py::TestCart", root) == "holds"
