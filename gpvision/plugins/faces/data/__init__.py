"""Faces to learn from and to score on."""
