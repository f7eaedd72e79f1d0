import socket
import sys
import time

import pytest

from vault_tools.frontends.resident import server
from vault_tools.local import resident_socket

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")


@pytest.mark.parametrize("verb", [b"stop", b"restart"])
def test_the_answer_is_sent_before_serving_ends(tmp_path, monkeypatch, verb):
    """The process exits or replaces itself when `serve` returns, and an unsent answer is then lost."""
    events = []
    send = resident_socket.send

    def send_late(link, *fields):
        time.sleep(3 * server._POLL_SECONDS)
        events.append("answered")
        send(link, *fields)

    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as client:
        listener.bind("socket")
        listener.listen()
        client.connect("socket")
        send(client, verb)
        monkeypatch.setattr(resident_socket, "send", send_late)
        monkeypatch.setattr(server.runner.Runner, "warm_up", lambda self: None)
        serving = server.Server(listener)
        serving.serve(idle=None)
        events.append("ended")

        assert resident_socket.receive(client) == [b"done", verb]
    serving.awaiting_end.pop().close()
    assert events == ["answered", "ended"]
