"""Keeping the worker small."""

import ctypes
import sys


def give_back() -> None:
    """Return freed memory to the system. Of the usual allocators, only glibc's has to be asked."""
    if sys.platform != "linux":
        return
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    if trim:
        trim(0)
