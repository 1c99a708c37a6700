"""Mamdani inference from rules in YAML, and a formula evolved from examples."""
