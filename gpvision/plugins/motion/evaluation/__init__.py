"""Scoring a detector: the protocols, their measures and their part of the report."""
