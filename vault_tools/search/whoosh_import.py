"""Imports Whoosh without its warnings and, on the command line, without an HTTP client that it never uses.

The command line's entry point imports this module, so it loads nothing that Python has not loaded already.
"""

import sys

_HTTP_CLIENT = "urllib.request"

_skips_http_client = False


def skip_unused_imports() -> None:
    """Let Whoosh be imported without `urllib.request`, which would take a tenth of a search's time.

    An empty module stands in for it while Whoosh loads, and another thread could import that one.
    So only a program that owns its process may call this.
    """
    global _skips_http_client
    _skips_http_client = True


class WhooshImport:
    """The context in which to import from Whoosh."""

    def __enter__(self) -> None:
        import warnings
        from types import ModuleType

        self._warnings = warnings.catch_warnings()
        self._warnings.__enter__()
        # Recent Pythons object to Whoosh's source when they first compile it.
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.simplefilter("ignore", DeprecationWarning)

        self._has_placeholder = _skips_http_client and _HTTP_CLIENT not in sys.modules
        if self._has_placeholder:
            placeholder = ModuleType(_HTTP_CLIENT)
            # The one name that `whoosh.compat` takes from it.
            vars(placeholder)["urlretrieve"] = None
            sys.modules[_HTTP_CLIENT] = placeholder

    def __exit__(self, *exception: object) -> None:
        if self._has_placeholder:
            del sys.modules[_HTTP_CLIENT]
        self._warnings.__exit__(None, None, None)
