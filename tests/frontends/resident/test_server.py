import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.processes import MEMORY
from vault_tools.frontends.resident import client
from vault_tools.local import resident_socket

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")

DECISION = ["log", "write", "--title=Use Postgres", "--what=Postgres", "--why=Joins", "--instead-of=MongoDB"]


def served():
    return json.loads(resident_socket.tell("status"))["requests"]


def wait_for_restart(process):
    while not resident_socket.tell("status"):
        assert process.poll() is None


def run(*arguments, **options):
    command = [*MEMORY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_a_command_runs_with_the_clients_folder_input_and_environment(
    resident, memory, shop, home, monkeypatch
):
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    wrote = run("handoff", "write", "--here", "--slug=shop", "--content-file", "-", input="下一步", cwd=shop)
    [handoff] = memory.handoff_read().files
    assert wrote.returncode == 0
    assert handoff.source == "codex"
    assert handoff.pwd == str(shop)
    assert "下一步" in handoff.text
    assert "usage: memory search" in run("search", "pnpm", "-h", "--all").stdout
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(home / "other"))
    assert run("remember", "A fact.", "--global").returncode == 0
    assert (home / "other/global/a-fact.md").exists()
    assert served() == 3


def test_the_client_imports_next_to_nothing_for_a_search_or_a_hook(resident, memory, shop, lesson):
    memory.capture(**lesson)
    program = (
        "import sys; before = set(sys.modules); from vault_tools.frontends.cli import main; "
        "main(sys.argv[1:]); print(*set(sys.modules) - before, file=sys.stderr)"
    )
    payload = json.dumps({"cwd": str(shop), "session_id": "1", "prompt": "Install the packages with pnpm"})
    for arguments in (["search", "pnpm", "--all"], ["hook", "prompt"]):
        ran = subprocess.run(
            [sys.executable, "-c", program, *arguments], input=payload, capture_output=True, text=True
        )
        assert "pnpm install" in ran.stdout
        imported = {name.partition(".")[0] for name in ran.stderr.split()}
        assert imported <= {"vault_tools", "_socket", "select", "gc"}


def test_an_edit_saved_just_before_a_query_is_in_the_answer(resident, cli, memory, by_hand):
    memory.remember("A fact.")
    for number in range(30):
        path = by_hand(f"projects/shop/{number // 10}/note.md", f"The code is w{number:03}.")
        hits = cli("search", f"w{number:03}", "--json").json["hits"]
        assert hits[0]["path"] == path
        assert hits[0]["text"] == f"The code is w{number:03}."


def test_one_server_runs_on_a_private_socket_and_restarts_and_stops_on_request(resident, cli):
    status = cli("serve", "--status", "--json").json
    assert status["pid"] == resident.pid
    assert Path(resident_socket.folder()).stat().st_mode & 0o777 == 0o700
    assert Path(status["socket"]).stat().st_mode & 0o777 == 0o600
    assert cli("serve", "--json").json["error"]["code"] == "locked"
    assert cli("search", "pnpm").code == 0
    assert resident_socket.tell("restart")
    wait_for_restart(resident)
    assert served() == 0
    assert cli("serve", "--stop").code == 0
    assert resident.wait(30) == 0
    assert not Path(status["socket"]).exists()
    assert cli("serve", "--status").code == 1
    assert cli("serve", "--stop").code == 0


def test_a_stale_socket_stops_neither_a_command_nor_a_new_server(start, cli, home, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(home / ("long" * 40)))
    killed = start("serve")
    killed.kill()
    killed.wait()
    assert cli("remember", "A walrus.").code == 0
    monkeypatch.setenv(client.REQUIRE, "1")
    assert cli("search", "walrus", "--json").json["error"]["code"] == "no_server"
    assert cli("config", "get").code == 0
    idle = start("serve", "--idle", 1)
    assert cli("search", "walrus", "--json").json["hits"]
    assert idle.wait(60) == 0


def test_another_version_a_shared_folder_or_a_suspended_server_is_not_used(resident, cli, vault, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(resident_socket, "BUILD", b"older")
        assert "another version" in cli("search", "x").err
        assert cli("serve", "--status", "--json").json["same_version"] is False
        patch.delenv(client.REQUIRE)
        assert cli("search", "x").code == 0
    os.chmod(resident_socket.folder(), 0o755)
    assert cli("search", "x").code == 1
    os.chmod(resident_socket.folder(), 0o700)
    resident.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.delenv(client.REQUIRE)
        patch.setattr(client, "READY_SECONDS", 0.1)
        assert cli(*DECISION).code == 0
    resident.send_signal(signal.SIGCONT)
    assert cli("search", "x").code == 0
    assert served() == 1
    assert len(list(vault.glob("logs/shop/*"))) == 1


def test_a_write_whose_reply_is_lost_is_applied_once(resident, cli, vault, monkeypatch):
    monkeypatch.delenv(client.REQUIRE)
    monkeypatch.setattr("os.environb", os.environb | {client.REQUIRE.encode(): b"1"})
    monkeypatch.setattr(client, "READY_SECONDS", 60)
    receive = resident_socket.receive

    def lossy(link):
        reply = receive(link)
        if reply[0] == b"done":
            raise ConnectionResetError("lost")
        return reply

    monkeypatch.setattr(resident_socket, "receive", lossy)
    assert cli(*DECISION, "--json").json["error"]["code"] == "reply_lost"
    assert len(list(vault.glob("logs/shop/*"))) == 1
    assert len(cli("log", "search", "postgres", "--json").json["hits"]) == 1


def test_bad_and_silent_clients_get_an_error_and_block_no_other(resident, cli, vault):
    def refusal(*fields, raw=b""):
        link = resident_socket.connect(30)
        if raw:
            link.sendall(raw)
        else:
            resident_socket.send(link, *fields)
        try:
            return json.loads(resident_socket.receive(link)[1])["error"]["message"]
        finally:
            link.close()

    assert "does not start with" in refusal(raw=b'{"op": 1}\n')
    assert "hexadecimal" in refusal(raw=resident_socket.MAGIC + b"-0000001\n")
    assert "add up" in refusal(raw=resident_socket.MAGIC + b"00000009\n000000ffx")
    assert "limit" in refusal(b"run", b"x" * resident_socket.MAX_REQUEST_BYTES)
    assert "'dance' is not" in refusal(b"dance")
    assert "lacks" in refusal(b"run", resident_socket.BUILD)
    silent, half, undecided = (resident_socket.connect(30) for _ in range(3))
    half.sendall(resident_socket.MAGIC)
    resident_socket.send(undecided, *client.Call(["remember", "A fact.", "--global"]).request())
    assert resident_socket.receive(undecided) == [b"ready", b"P"]
    assert cli("search", "pnpm").code == 0
    assert resident_socket.receive(undecided)[0] == b"declined"
    assert not vault.exists()
    for link in (silent, half, undecided):
        link.close()


def test_served_and_direct_writes_share_the_lock(resident, memory, shop):
    def write_through_server(number):
        run("remember", f"Served {number}.", "--pwd", shop, "--slug", "shop", check=True)

    threads = [threading.Thread(target=write_through_server, args=(number,)) for number in range(4)]
    for number, thread in enumerate(threads):
        thread.start()
        memory.remember(f"Direct {number}.")
    for thread in threads:
        thread.join()
    assert len(memory.index().files) == 8
    assert memory.status().uncommitted == 0
    assert served() == 4


def test_input_is_read_by_the_client(resident, cli, shop):
    event = json.dumps({"tool": "rg", "exit_code": 0, "user_action": "accept"})
    assert run("observe", "-", "--pwd", shop, "--slug", "shop", input=event).returncode == 0
    assert "missing.md cannot be read" in cli("handoff", "write", "--content-file", "missing.md").err
    assert served() == 1


def test_an_erasure_restarts_the_server_although_it_is_running_a_write(resident, memory, shop, monkeypatch):
    memory.remember("Acme pays late.")
    link = resident_socket.connect(60)
    tell = resident_socket.tell

    def tell_during_a_write(verb):
        resident_socket.send(link, *client.Call([*DECISION, f"--pwd={shop}", "--slug=shop"]).request())
        assert resident_socket.receive(link) == [b"ready", b"A"]
        resident_socket.send(link, b"go")
        return tell(verb)

    with monkeypatch.context() as patch:
        patch.setattr(resident_socket, "tell", tell_during_a_write)
        receipt = memory.forget(text="Acme pays", yes=True).receipt
    assert resident_socket.receive(link)[:2] == [b"done", b"0"]
    link.close()
    wait_for_restart(resident)
    assert served() == 0
    assert memory.forget(verify=receipt).verified
    assert memory.log_search("Postgres").hits
