import pytest

from vault_tools.triggers import explaining


@pytest.mark.parametrize(
    ("trigger", "words"),
    [
        (
            "run:npm install|i !-g",
            "Holds a command that runs `npm` with `install` or `i`, unless it has `-g`.",
        ),
        ("edit:*.py#utcnow(", "Holds an edit of `*.py` whose new text has `utcnow(`."),
        ("path:docs/**", "Tells after `docs/**` is read or written."),
        ("error:EACCES", "Tells when a command's output has `EACCES`."),
    ],
)
def test_a_trigger_is_put_into_plain_words(trigger, words):
    assert explaining.describe(trigger) == words
    assert explaining.problem(trigger) is None
    assert explaining.breadth_warning(trigger) is None


@pytest.mark.parametrize(
    "trigger",
    [
        "npm install",
        "run:",
        "run:!npm",
        "run:A=b npm",
        "run:cd x && npm i",
        "run:npm i||ci",
        "run:npm !",
        "edit:#x",
        "edit:*.py#",
        "edit:../x",
        "edit:!x",
        "edit:a[",
        "path:a#b",
        "path:a\\b",
        "error:a|",
        "error:a\nb",
        "error:" + "x" * 2000,
        "path:" + "*a" * 20,
        "path:" + "{a,b}" * 20,
    ],
)
def test_a_malformed_trigger_is_explained_with_an_example(trigger):
    assert "An example is `" in explaining.problem(trigger)
    assert explaining.describe(trigger).startswith("Never fires")


@pytest.mark.parametrize(
    "trigger", ["run:*", "run:git", "edit:**", "edit:*#e", "path:**/*", "error:Error", "error:*"]
)
def test_a_trigger_for_nearly_everything_gets_a_warning(trigger):
    assert "nearly everything" in explaining.breadth_warning(trigger)
