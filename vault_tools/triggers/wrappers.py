"""Finds the command behind a program that only starts another, such as `sudo`, `npx` or `uv run`."""

import re
from itertools import pairwise
from typing import NamedTuple


class Wrapper(NamedTuple):
    """Where a wrapper's own arguments end."""

    # Its options that take the next word as their value.
    valued: str = ""
    # How many plain words of its own come before the command, such as the duration of `timeout`.
    operands: int = 0
    # Options with which it starts no command.
    inert: str = ""


_NPX = Wrapper("-p --package -w --workspace --cache --registry")
_UV = Wrapper(
    "--with --with-editable --with-requirements -w -p --python --from --extra --group --only-group "
    "--no-group --package --project --directory --env-file --index --index-url"
)
_CONDA = Wrapper("-n --name -p --prefix --cwd")
_PNPM = Wrapper("-F --filter -C --dir --package")
_INTERPRETER = Wrapper("-W -X -r --require --import -o", inert="-c -e -p -n --eval --print --check")

WRAPPERS = {
    "sudo": Wrapper("-u --user -g --group -D --chdir -h --host -p --prompt", inert="-l -e"),
    "doas": Wrapper("-u"),
    "env": Wrapper("-u --unset -C --chdir"),
    "cross-env": Wrapper(),
    "dotenv": Wrapper("-e -f -v"),
    "command": Wrapper(inert="-v -V"),
    "exec": Wrapper("-a"),
    "nohup": Wrapper(),
    "setsid": Wrapper(),
    "caffeinate": Wrapper("-t -w"),
    "time": Wrapper("-f --format -o --output"),
    "timeout": Wrapper("-k --kill-after -s --signal", operands=1),
    "gtimeout": Wrapper("-k --kill-after -s --signal", operands=1),
    "flock": Wrapper("-w --timeout", operands=1),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "watch": Wrapper("-n --interval"),
    "xargs": Wrapper("-I -n -P -L -d -a -E -s"),
    "xvfb-run": Wrapper("-s -n"),
    "xcrun": Wrapper("-sdk --sdk --toolchain", inert="-f --find"),
    "direnv exec": Wrapper(operands=1),
    "mise exec": Wrapper(),
    "asdf exec": Wrapper(),
    "corepack": Wrapper(),
    "npx": _NPX,
    "bunx": _NPX,
    "pnpx": _NPX,
    "bun x": _NPX,
    "npm exec": _NPX,
    "pnpm exec": _PNPM,
    "pnpm dlx": _PNPM,
    "yarn exec": Wrapper("--cwd"),
    "yarn dlx": _NPX,
    "uvx": _UV,
    "uv run": _UV,
    "pipx run": Wrapper("--spec --python"),
    "poetry run": Wrapper("-C --directory -P --project"),
    "pipenv run": Wrapper(),
    "pdm run": Wrapper(),
    "hatch run": Wrapper(),
    "pixi run": Wrapper("-e --environment"),
    "conda run": _CONDA,
    "mamba run": _CONDA,
    "micromamba run": _CONDA,
    "bundle exec": Wrapper(),
    # An interpreter starts its script or, with `-m`, its module.
    **dict.fromkeys(("python", "py", "node", "ruby", "php", "bash", "sh", "zsh", "dash"), _INTERPRETER),
}

_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "fish")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def program_name(word: str) -> str:
    """Return a program's name without its folder, its Windows ending, or the version that `npx` takes."""
    name = re.split(r"[/\\]", word)[-1]
    return re.sub(r"(?i)\.(exe|cmd|bat)$|(?<=.)@.*", "", name)


def wrapped_command(program: str, arguments: list[str]) -> list[str]:
    """Return the words of the command that this one starts, or nothing if it is no wrapper."""
    if program == "find":
        return _after_first(arguments, _FIND_ACTIONS)
    program = re.sub(r"^python[\d.]+$", "python", program)
    if program in WRAPPERS:
        return _command_in(arguments, WRAPPERS[program])
    for position, word in enumerate(arguments):
        wrapper = WRAPPERS.get(f"{program} {word}")
        # The program's own options may come first, as in `pnpm --filter web exec`.
        if wrapper and not _command_in(arguments[:position], wrapper):
            return _command_in(arguments[position + 1 :], wrapper)
    return []


def wrapped_script(program: str, arguments: list[str]) -> str | None:
    """Return the shell line that this command runs, as `bash -lc LINE` and `eval LINE` do."""
    if program == "eval":
        return " ".join(arguments)
    if program in _SHELLS:
        for option, following in pairwise(arguments):
            if re.fullmatch(r"-[a-z]*c[a-z]*", option):
                return following
    return None


def _command_in(arguments: list[str], wrapper: Wrapper) -> list[str]:
    operands = wrapper.operands
    position = 0
    while position < len(arguments):
        word = arguments[position]
        if word in wrapper.inert.split():
            return []
        if word in wrapper.valued.split():
            position += 1
        elif not word.startswith("-") and not _ASSIGNMENT.match(word):
            if not operands:
                return arguments[position:]
            operands -= 1
        position += 1
    return []


def _after_first(arguments: list[str], markers: tuple[str, ...]) -> list[str]:
    for position, word in enumerate(arguments):
        if word in markers:
            return arguments[position + 1 :]
    return []
