from tests.clients.conftest import machine, put, run, snapshot  # noqa: F401
