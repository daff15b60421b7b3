"""How the note-by-note loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from numba import njit
from numba.extending import register_jitable

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile a function that Python calls, and keep the result on disk."""
    compile_ = njit(cache=True, nogil=True, error_model="numpy")
    compiled: Callable[Arguments, Result] = compile_(function)
    return compiled


def inner(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let kernels call a function. Inlined, it need not count references to its arrays."""
    register_jitable(error_model="numpy", forceinline=True)(function)
    return function
