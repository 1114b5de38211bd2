"""Keeps a long-lived process from holding on to the memory of its busiest moment."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def return_freed_memory() -> None:
    """Left alone, glibc keeps a heap for each thread that embeds, and stops giving large blocks back."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 2 * 2**20)  # Above the model's own buffers, which come and go with every text.
        mallopt(_M_TRIM_THRESHOLD, 8 * 2**20)
