"""Classify whole pictures, given a folder for each class."""
