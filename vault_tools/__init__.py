"""Agent Memory: one long-term memory for all of a person's coding agents."""

from vault_tools.errors import NotFoundError, StaleError, UsageError, VaultError, WriteError

# Importing typing would double the time of a command that the resident process answers.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from vault_tools.frontends.api import Memory
else:

    def __getattr__(name: str) -> object:
        # Every command imports this package, and none needs the API.
        if name != "Memory":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from vault_tools.frontends.api import Memory

        return Memory


__all__ = ["Memory", "NotFoundError", "StaleError", "UsageError", "VaultError", "WriteError"]
