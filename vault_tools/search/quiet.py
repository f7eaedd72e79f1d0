"""Keeps from users the warnings that Whoosh's source raises when a recent Python first compiles it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def whoosh_warnings_hidden() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.simplefilter("ignore", DeprecationWarning)
        yield
