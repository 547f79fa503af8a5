"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Not "nnan" or "ninf": a threshold that is switched off is infinite.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    Numba keeps it beside the source, or in the user's cache folder where the package is read-only. It notices a change
    only in the kernel's own file, so a kernel calls no kernel of another file.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))
