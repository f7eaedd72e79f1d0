def test_verify_names_each_fault_with_its_fix_and_writes_nothing(run, put, snapshot, home):
    run("install", "--yes", "--client", "claude,codex")
    put(".claude/settings.json", "{}")
    (home / ".agents/skills/handoff/SKILL.md").unlink()
    before = snapshot(everything=True)
    ran = run("verify", "--json")
    failed = {check["name"] for check in ran.json["checks"] if check["problem"] and check["hint"]}
    assert failed == {"Claude Code: hooks, permission rules", "Codex: skill", "Codex: trust"}
    assert ran.code == 1
    assert snapshot(everything=True) == before
