from tests.learning.conftest import accept_all, days_pass, llm

__all__ = ["accept_all", "days_pass", "llm"]
