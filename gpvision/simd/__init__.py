"""Elementwise NumPy functions, traced and turned into vector instructions that round alike on every processor."""

from gpvision.simd.sums import lane_sums

__all__ = ["lane_sums"]
