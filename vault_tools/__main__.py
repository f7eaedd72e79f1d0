"""`python -m vault_tools` is the `memory` command."""

import sys

from vault_tools.frontends.cli.entry_point import main

if __name__ == "__main__":
    sys.exit(main())
