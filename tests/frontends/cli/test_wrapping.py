import re

import pytest


@pytest.mark.parametrize(
    ("arguments", "long_commands"),
    [(["forget", "walrus"], 1), (["read", "nothing"], 0), (["remember", "Seals swim."], 0)],
    ids=["forget", "read", "remember"],
)
def test_only_a_command_to_copy_is_wider_than_the_terminal(memory, shop, typed, arguments, long_commands):
    memory.remember("The walrus sleeps.")
    screen = typed(*arguments, "--pwd", shop, "--slug", "shop", COLUMNS="60", TERM="vt100").screen
    lines = re.sub(r"\x1b\[\d*m", "", screen).splitlines()
    long = [line.strip() for line in lines if len(line) > 60]
    assert len(long) == long_commands, long
    assert all(line.startswith("memory forget") and "--plan" in line for line in long)
