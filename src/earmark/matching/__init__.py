"""Numba kernels over plain arrays. They are cached on disk, and release the GIL."""
