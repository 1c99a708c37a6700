"""The numba kernels beneath the engine. Each has a slow, obvious twin in the tests."""
