import pytest

from vault_tools import VaultError


def test_a_command_runs_only_under_run_checks_and_once_approved(memory, shop, lesson):
    written = memory.capture(**lesson, check="cmd:echo > ran")
    assert memory.search("pnpm").hits[0].check == "unchecked"
    assert memory.check().checks[0].check == "unchecked"
    assert memory.run_checks().checks[0].check == "unchecked"
    assert not (shop / "ran").exists()
    assert memory.run_checks(approve="echo > ran").checks[0].check == "holds"
    assert memory.run_checks().checks[0].check == "holds"
    memory.set(written.path, base=written.revision, check="cmd:echo > other")
    assert memory.run_checks().checks[0].check == "unchecked"
    assert not (shop / "other").exists()
    memory.config_set("review", "strict")
    with pytest.raises(VaultError, match="strict"):
        memory.run_checks(approve="echo > other")


def test_an_unapproved_command_says_how_to_approve_it(memory, cli, lesson):
    memory.capture(**lesson, check="cmd:echo > ran")
    [checked] = cli("run-checks", "--json").json["checks"]
    assert checked["check_detail"] == "not approved on this machine; pass --approve 'echo > ran'"
