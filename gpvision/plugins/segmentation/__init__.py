"""Segmentation: which class each pixel of a still picture belongs to, learnt from a few labelled ones."""
