"""Fuzzy multiple-attribute decision making, and a formula evolved from scored candidates."""
