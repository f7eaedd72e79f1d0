from tests.machines import machine, remote  # noqa: F401
