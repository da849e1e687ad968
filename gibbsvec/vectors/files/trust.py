"""Leave to open a pickle, which can run code. It lasts for one call, however deep the loading."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

pickles_are_trusted = ContextVar("trust_pickle", default=False)


@contextmanager
def trusting_pickles(trust: bool) -> Iterator[None]:
    """With `trust`, let vectors be loaded from pickles inside the block."""
    if not isinstance(trust, bool):  # the string "false" would count as true
        raise TypeError(f"trust_pickle must be True or False, not {trust!r}")
    token = pickles_are_trusted.set(trust or pickles_are_trusted.get())
    try:
        yield
    finally:
        pickles_are_trusted.reset(token)


def takes_trust_pickle(function: Function) -> Function:
    """Let a function that loads vectors take `trust_pickle` among its `**options`."""

    @wraps(function)
    def trusting(*arguments: Any, trust_pickle: bool = False, **options: Any) -> Any:
        with trusting_pickles(trust_pickle):
            return function(*arguments, **options)

    return cast(Function, trusting)
