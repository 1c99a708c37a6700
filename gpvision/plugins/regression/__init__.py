"""Predict a number from the other columns of a table."""
