"""Weighted samples, and the distances between their points."""
