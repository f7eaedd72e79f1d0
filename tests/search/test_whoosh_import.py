from tests.fresh_python import compile_with_warnings, run_python

# Prints what `urllib.request` is at the moment when Whoosh, half loaded, goes on from importing it.
OBSERVER = """
import sys

def observe(event, arguments):
    if event == "import" and arguments[0].startswith("whoosh.") and "urllib.request" in sys.modules:
        print("real" if hasattr(sys.modules["urllib.request"], "Request") else "placeholder")

sys.addaudithook(observe)
"""


def test_whoosh_is_compiled_without_warnings_and_leaves_urllib_usable(tmp_path):
    script = "import vault_tools.search.keyword_index, urllib.request; urllib.request.Request"
    assert run_python(script, options=compile_with_warnings(tmp_path)).stderr == ""


def test_a_program_that_embeds_memory_never_sees_a_placeholder(by_hand):
    by_hand("global/note.md", "Use postgres")
    script = "from vault_tools import Memory; assert Memory().search('postgres', all=True).hits"
    assert set(run_python(OBSERVER + script).stdout.split()) == {"real"}


def test_once_switched_on_the_placeholder_lasts_only_while_whoosh_loads():
    script = (
        "from vault_tools.search.whoosh_import import skip_unused_imports; skip_unused_imports();"
        "import vault_tools.search.keyword_index; assert 'urllib.request' not in sys.modules"
    )
    assert set(run_python(OBSERVER + script).stdout.split()) == {"placeholder"}


def test_the_switch_imports_nothing_from_outside_the_package():
    script = (
        "import sys; before = set(sys.modules); import vault_tools.search.whoosh_import;"
        "print(*set(sys.modules) - before)"
    )
    assert {name.partition(".")[0] for name in run_python(script).stdout.split()} == {"vault_tools"}
