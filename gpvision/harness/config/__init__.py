"""Experiments' configs, and the catalogue of what they may name."""
