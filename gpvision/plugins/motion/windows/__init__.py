"""Cutouts of the motion value, as the paper's method learns from them and sweeps over a frame."""
