import pytest

from vault_tools.text.trigger_kinds import KINDS
from vault_tools.triggers import matcher
from vault_tools.triggers.calls import ToolCall
from vault_tools.triggers.compiling import compile_triggers


def fires(trigger, **call):
    return bool(compile_triggers([[trigger]]).matches(ToolCall(**call), KINDS))


@pytest.mark.parametrize(
    "line",
    [
        "npm install",
        "cd web && npm i left-pad | tail -5",
        "/usr/local/bin/npm --silent ci",
        "CI=1 sudo -u app env -u HOME A=b timeout -k 5 30s npm install",
        "nice -n 10 nohup npm install &",
        "bash -lc 'cd web; npm install'",
        "sh -c \"sudo bash -c 'npm ci'\"",
        "eval npm install",
        "(cd web; npm install)",
        'echo "$(npm install)"',
        "for d in a b; do (cd $d && npm ci); done",
        "if [ -f x ]; then npm install; fi",
        "ls | xargs -I {} npm install {}",
        r"find . -name package.json -execdir npm install \;",
        "npx -y npm@10 install",
        "uv run --python 3.12 npm install",
        "python3.12 -m npm install",
        "bundle exec npm install",
        "pnpm --filter web exec npm install",
        "npm \\\n  'install'",
        "cd web && npm 2>&1 install",
        "cat <<EOF > notes\nhello\nEOF\nnpm install",
        "npm.cmd install",
    ],
)
def test_a_command_is_found_anywhere_and_behind_any_wrapper(line):
    assert fires("run:npm install|i|ci", command=line)


@pytest.mark.parametrize(
    "line",
    [
        "pnpm install",
        "npm test && pnpm install",
        "npm run install-hooks",
        "echo npm install",
        "git commit -m 'never npm install'",
        'grep -rn "npm install" docs',
        "ls  # then npm install",
        "cat <<EOF > README.md\nnpm install\nEOF",
        "git commit -m \"$(cat <<'EOF'\nnpm install\nEOF\n)\"",
        "sudo -E grep npm install.sh install",
        "command -v npm install",
        "python -c 'npm' install",
        "npm test > install",
    ],
)
def test_text_that_only_mentions_a_command_does_not_fire(line):
    assert not fires("run:npm install|i|ci", command=line)


@pytest.mark.parametrize(
    ("trigger", "line", "expected"),
    [
        ("run:git push --force|-f", "git -C x push origin --force", True),
        ("run:git push --force", "git push --force-with-lease", False),
        ("run:git push --force-with-lease", "git push --force-with-lease=main", True),
        ("run:kubectl apply !--context", "kubectl apply -f x", True),
        ("run:kubectl apply !--context", "kubectl --context=dev apply", False),
        ("run:git push *:main", "git push origin HEAD:main", True),
        ("run:git push *:main", "git push origin HEAD:main2", False),
        ("run:./gradlew build", "../gradlew build", True),
        ("run:manage.py test", "python manage.py test", True),
        ("run:psql '*DROP TABLE*'", 'psql -c "DROP TABLE x"', True),
        ("run:export GOSUMDB=off", "export GOSUMDB=off", True),
        ("run:make a.b", "make axb", False),
    ],
)
def test_words_match_in_any_order_and_none_is_a_regular_expression(trigger, line, expected):
    assert fires(trigger, command=line) is expected


@pytest.mark.parametrize(
    ("trigger", "path", "text", "expected"),
    [
        ("edit:*.py", "a/b/c.py", "", True),
        ("edit:/*.py", "a/c.py", "", False),
        ("edit:gen/**", "gen/a/b", "", True),
        ("edit:gen/**", "src/gen/a", "", False),
        ("edit:gen/", "src/gen/a", "", True),
        ("edit:./*.{ts,tsx}", "a.tsx", "", True),
        ("edit:*.py#utcnow(|today(", "a.py", "x = utcnow()", True),
        ("edit:*.py#utcnow(", "a.py", "x = UtcNow()", False),
        ("edit:*.py#utcnow(", "utcnow(.py", "", False),
        ("edit:*.c##include <x", "a.c", "#include <x.h>", True),
        ("path:docs/**", "docs/a.md", "", True),
    ],
)
def test_a_glob_is_as_in_gitignore_and_a_text_keeps_its_case(trigger, path, text, expected):
    assert fires(trigger, writes={path: text}) is expected


def test_an_error_is_found_in_any_case_and_colour_but_not_in_our_own_output():
    output = "\x1b[31mColumn\x1b[0m users.age DOES not exist"
    trigger = "error:nothing | column * does not exist"
    assert fires(trigger, command="psql --memory 5", output=output)
    assert not fires(trigger, command="cd x && ~/.local/bin/memory search column", output=output)


def test_both_ends_of_an_output_that_is_too_long_are_searched(monkeypatch):
    monkeypatch.setattr(matcher, "MOST_OUTPUT_WORK", 100)
    assert fires("error:boom", output="boom" + "." * 1000)
    assert fires("error:boom", output="." * 1000 + "boom")


def test_a_very_deeply_nested_command_is_still_matched_correctly():
    assert not fires("run:npm install", command="sudo " * 5000 + "echo npm install")
    assert fires("run:npm install", command="( " * 3000 + "npm install" + " )" * 3000)
