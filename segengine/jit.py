"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Not "nnan" or "ninf": a threshold that is switched off is infinite.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    Numba keeps it beside the source, or in the user's cache folder where the package is read-only. It notices a change
    only in the kernel's own file, so a kernel calls no kernel of another file.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A part of a kernel that must melt into its caller, for the compiler to vectorise across it."""
    return cast(Function, numba.njit(**_OPTIONS, forceinline=True)(function))
