"""How the ``online`` rule's loops are compiled. A first start waits for all of them."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable)

_LINKED = ("kernels", "tally", "terms", "mixture")
_VERSION = zlib.crc32(b"".join(Path(__file__).with_stem(name).read_bytes() for name in _LINKED))


def _compiler(**options: Any) -> Callable[[Function], Function]:
    def compile_later(function: Function) -> Function:
        # numba's cache watches only a kernel's own file, and a stale caller in another one can
        # crash. The cache goes by name, so a change to any linked file renames them all.
        function.__qualname__ += f"_{_VERSION:x}"
        compiler = njit(nogil=True, fastmath=True, error_model="numpy", **options)
        return cast(Function, compiler(function))

    return compile_later


kernel = _compiler(cache=True, no_cfunc_wrapper=True)
inner = _compiler(no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""For those that only other kernels call: without the glue for Python, they compile sooner."""
