"""Frames, pictures, labels and tables from files, and generated scenes. Knows no method."""
