"""How this package's kernels are compiled."""

from typing import Any

from numba import njit

_SHARED: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}

compiled = njit(**_SHARED)
vectorised = njit(**_SHARED, fastmath=True)
"""For loops over finite numbers whose sums may be taken in any order."""
inlined = njit(**_SHARED, forceinline=True, _nrt=False)  # type: ignore[call-overload]
"""For look-ups that allocate nothing, where counting references would cost more than the work."""
