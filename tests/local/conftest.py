from tests.erasure.conftest import traces  # noqa: F401
