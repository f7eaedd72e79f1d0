"""Imports Whoosh without its warnings, and without the HTTP client that it loads and never uses."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


@contextmanager
def importing_whoosh() -> Iterator[None]:
    # `whoosh.compat` imports one unused name from here, which would be a tenth of a search's time.
    placeholder = ModuleType("urllib.request")
    vars(placeholder)["urlretrieve"] = None
    sys.modules.setdefault(placeholder.__name__, placeholder)
    try:
        with warnings.catch_warnings():
            # Recent Pythons object to Whoosh's source when they first compile it.
            warnings.simplefilter("ignore", SyntaxWarning)
            warnings.simplefilter("ignore", DeprecationWarning)
            yield
    finally:
        if sys.modules.get(placeholder.__name__) is placeholder:
            del sys.modules[placeholder.__name__]
