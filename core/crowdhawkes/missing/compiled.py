"""How this package's kernels are compiled."""

from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")
vectorised = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
"""For loops over finite numbers whose sums may be taken in any order."""
inlined = njit(cache=True, nogil=True, error_model="numpy", forceinline=True, _nrt=False)
"""For look-ups that allocate nothing, where counting references would cost more than the work."""
