import copy

from vault_tools.text.phrases import CommandName, Option, SeeHelp, options, phrase, sentences


def test_a_phrase_reads_as_the_command_line_words_it():
    made = phrase("{command} needs {--to} or {--base:{now}}.", command=CommandName("move"), now="new")
    assert made == "`move` needs --to or `--base new`."
    assert Option("--base", "new") in made.sentences[0]


def test_a_value_stays_text_whatever_it_holds():
    made = phrase("There is no {name!r} in {path}.", name="{--base}", path="--all")
    assert made == "There is no '{--base}' in --all."
    assert all(isinstance(part, str) for part in made.sentences[0])


def test_sentences_keep_their_own_parts_through_a_copy():
    hint = copy.deepcopy(
        sentences("Read it.", "", phrase("Pass {these}.", these=options(["--a", "--b"])), SeeHelp("set"))
    )
    assert hint == "Read it. Pass --a, --b. See `memory set --help`."
    assert [sum(isinstance(part, Option) for part in parts) for parts in hint.sentences] == [0, 2, 0]
