def test_the_service_is_started_and_stopped(run, machine, home):
    (machine / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {home}/calls\n')
    (machine / "systemctl").chmod(0o755)
    unit = home / ".config/systemd/user/agent-memory.service"
    run("install", "--yes", "--service")
    assert f'ExecStart="{home}/.agents/scripts/memory" serve' in unit.read_text()
    run("uninstall", "--yes", "--service")
    verbs = [line.split()[1] for line in (home / "calls").read_text().splitlines()]
    assert verbs == ["daemon-reload", "enable", "restart", "disable"]
    assert not unit.exists()
    assert (home / ".local/bin/memory").exists()
