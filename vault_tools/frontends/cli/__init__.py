"""The command line. Installed `memory` scripts import `main` from here."""

from vault_tools.frontends.cli.entry_point import main

__all__ = ["main"]
