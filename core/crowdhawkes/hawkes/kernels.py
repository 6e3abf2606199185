"""How the ``online`` rule's loops are compiled. A first start waits for all of them.

numba's cache watches only a kernel's own file: after editing one, touch the files that call it.
"""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_NO_GLUE: dict[str, Any] = {"no_cpython_wrapper": True}

kernel = njit(cache=True, **_OPTIONS)
inner = njit(**_OPTIONS, **_NO_GLUE)
"""For those that only other kernels call: skipping the glue for Python halves their compilation."""
