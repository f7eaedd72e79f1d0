"""Three machines work, go offline and sync in any order, and in the end every promise of sync holds.

Each write has a word of its own, by which the test follows that text.
"""

import re
import shutil
import subprocess
from functools import partial

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.properties.drawing import seeded
from vault_tools import VaultError
from vault_tools.commands.dispatch import dispatch
from vault_tools.core.caller import AT_A_TERMINAL, Caller, Scope
from vault_tools.vault.format import documents
from vault_tools.vault.secrets.sealing import Keys
from vault_tools.vault.vault import Vault

WORD = re.compile(r"quokka\d{3}x")
MACHINES = st.integers(0, 2)
# Which of a machine's entries. There are few, so that two machines often take the same.
ENTRIES = st.integers(0, 2)
SLUGS = st.sampled_from(["shop", "store", "market"])


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True).stdout


def words_in(data):
    return set(WORD.findall(data.decode(errors="replace")))


def words_in_history(repository):
    return words_in(git(repository, "cat-file", "--batch-all-objects", "--batch"))


class Machine:
    """A HOME with a vault, used by a person at a terminal."""

    def __init__(self, home, monkeypatch):
        self.home = home
        self.vault = home / "memory"
        self.is_offline = False
        self._use_home = partial(monkeypatch.setenv, "HOME", str(home))
        home.mkdir()

    def run(self, command, slug=None, **fields):
        self._use_home()
        scope = Scope(vault=str(self.vault), pwd=str(self.home), slug=slug, global_ok=True)
        return dispatch(command, fields, scope, Caller("cli", "manual", confirmed=AT_A_TERMINAL))

    def files(self, folder=""):
        found = (self.vault / folder).rglob("*.md")
        return {file.relative_to(self.vault).as_posix(): file.read_bytes() for file in found}

    def entries(self):
        """Return the path of each plain entry, by its first word."""
        texts = {path: data.decode() for path, data in self.files("projects").items()}
        return {WORD.findall(text)[0]: path for path, text in texts.items() if WORD.search(text)}

    def plain_words(self):
        return words_in(b" ".join(path.encode() + data for path, data in self.files().items()))

    def sealed_words(self):
        self._use_home()
        keys = Keys(Vault(self.vault, "personal"))
        parsed = (documents.parse(path, data) for path, data in self.files().items())
        return words_in(b" ".join(keys.unseal(file)[1] for file in parsed if file.sealed))

    def words_anywhere(self):
        files = [file for file in self.home.rglob("*") if file.is_file()]
        on_disk = words_in(b" ".join(bytes(file) + file.read_bytes() for file in files))
        return on_disk | words_in_history(self.vault) | self.sealed_words()


class ThreeMachines(RuleBasedStateMachine):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.folder = folder
        self.remote = folder / "remote.git"
        git(folder, "init", "-q", "--bare", "-b", "main", self.remote)
        self.machines = [Machine(folder / name, monkeypatch) for name in "abc"]
        # An entry is known by its first word.
        self.entry_of = {}
        self.sealed = set()
        self.erased = set()
        self.dropped = set()
        self.is_strict = False

        first = self.machines[0]
        first.run("remember", "shop", text="This makes the key.", confidentiality="restricted")
        first.run("restricted key export", file=str(folder / "key"))
        self.write(0, "shop", by_hand=True, then_sync=False)
        self.write(0, "shop", by_hand=False, then_sync=False)
        for machine in self.machines:
            machine.run("sync", remote=str(self.remote))
            machine.run("restricted key import", file=str(folder / "key"))

    def new_word(self, entry=None):
        word = f"quokka{len(self.entry_of):03}x"
        self.entry_of[word] = entry or word
        return word

    def words_of(self, entries):
        return {word for word, entry in self.entry_of.items() if entry in entries}

    def choose(self, who, which):
        """Return the first word and the path of a plain entry. A machine that has none writes one."""
        if not self.machines[who].entries():
            self.write(who, "shop", by_hand=False, then_sync=False)
        entries = sorted(self.machines[who].entries().items())
        return entries[which % len(entries)]

    @initialize(order=st.permutations(range(4)), which=ENTRIES)
    def start_with_a_collision(self, order, which):
        """Have each machine do something else to one entry, which chance alone seldom brings about."""
        actions = [self.edit_by_hand, self.seal, partial(self.rename_project, new="store"), self.forget]
        for who in range(len(self.machines)):
            actions[order[who]](who=who, which=which, then_sync=False)

    @rule(who=MACHINES, slug=SLUGS, by_hand=st.booleans(), then_sync=st.booleans())
    def write(self, who, slug, by_hand, then_sync):
        word = self.new_word()
        if by_hand:
            file = self.machines[who].vault / "projects" / slug / f"typed-{len(self.entry_of)}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"Typed {word}.\n")
        else:
            self.machines[who].run("remember", slug, text=f"Said {word}.")
        self.sync_if(then_sync, who)

    @rule(who=MACHINES, which=ENTRIES, then_sync=st.booleans())
    def edit_by_hand(self, who, which, then_sync):
        entry, path = self.choose(who, which)
        with open(self.machines[who].vault / path, "a") as file:
            file.write(f"\nAdded {self.new_word(entry)}.\n")
        self.sync_if(then_sync, who)

    @rule(who=MACHINES, which=ENTRIES, then_sync=st.booleans())
    def seal(self, who, which, then_sync):
        entry, path = self.choose(who, which)
        machine = self.machines[who]
        proposed = words_in(b" ".join(machine.files("inbox").values()))
        machine.run("restricted seal", path=path)
        self.sealed.add(entry)
        # Sealing removes the candidates that hold the entry's text, and says so.
        self.dropped |= (proposed & self.words_of({entry})) - machine.sealed_words()
        self.sync_if(then_sync, who)

    @rule(who=MACHINES, which=ENTRIES, new=SLUGS, then_sync=st.booleans())
    def rename_project(self, who, which, new, then_sync):
        _, path = self.choose(who, which)
        old = path.split("/")[1]
        self.machines[who].run("project rename", old=old, new="bazaar" if old == new else new)
        self.sync_if(then_sync, who)

    @rule(who=MACHINES, strict=st.booleans(), then_sync=st.booleans())
    def change_settings(self, who, strict, then_sync):
        if strict:
            self.machines[who].run("config set", key="review", value="strict")
            self.is_strict = True
        else:
            with open(self.machines[who].vault / "vault.yaml", "a") as file:
                file.write(f"# A comment by machine {who}.\n")
        self.sync_if(then_sync, who)

    @rule(who=MACHINES, which=ENTRIES, then_sync=st.booleans())
    def forget(self, who, which, then_sync):
        entry, _ = self.choose(who, which)
        forget = partial(self.machines[who].run, "forget", request=entry, all=True)
        assert forget(yes=True, plan=forget().plan).exit_code == 0
        self.erased.add(entry)
        self.sync_if(then_sync, who)

    @rule(who=MACHINES)
    def move_vault(self, who):
        machine = self.machines[who]
        machine.vault = machine.vault.rename(f"{machine.vault}-moved")

    @rule(who=MACHINES)
    def go_offline_or_come_back(self, who):
        self.machines[who].is_offline = not self.machines[who].is_offline

    @rule(who=MACHINES)
    def sync(self, who):
        machine = self.machines[who]
        sync = partial(machine.run, "sync", yes=True, rewrite_remote=True)
        if machine.is_offline:
            away = self.remote.rename(self.folder / "away")
            with pytest.raises(VaultError, match="could not fetch"):
                sync()
            away.rename(self.remote)
            return
        [report] = sync().workspaces
        assert report.is_waiting is False
        assert report.held == []
        sealed_here = {self.entry_of[word] for word in machine.sealed_words()}
        assert machine.plain_words() & self.words_of(sealed_here) == set()

    def sync_if(self, wanted, who):
        if wanted:
            self.sync(who)

    def teardown(self):
        for who in [0, 1, 2] * 2:
            self.machines[who].is_offline = False
            self.sync(who)
        assert len({git(machine.vault, "rev-parse", "HEAD") for machine in self.machines}) == 1
        assert words_in(git(self.remote, "log", "--all", "--patch")) & self.erased == set()
        must_remain = self.entry_of.keys() - self.words_of(self.erased) - self.dropped
        for machine in self.machines:
            assert git(machine.vault, "status", "--short") == b""
            assert must_remain - machine.plain_words() - machine.sealed_words() == set()
            assert machine.plain_words() & self.words_of(self.sealed) == set()
            assert machine.words_anywhere() & self.erased == set()
            assert (Vault(machine.vault, "personal").settings().review == "strict") == self.is_strict
        shutil.rmtree(self.folder)


def test_three_machines_converge_lose_nothing_and_show_nothing_sealed_or_erased(
    tmp_path_factory, monkeypatch
):
    def start():
        return ThreeMachines(tmp_path_factory.mktemp("machines"), monkeypatch)

    # Ids and times differ from run to run, so a failure is shown as it happened, and not shrunk.
    short = settings(seeded(5), stateful_step_count=15, phases=[Phase.generate])
    run_state_machine_as_test(start, settings=short)
