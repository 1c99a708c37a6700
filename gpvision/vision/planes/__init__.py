"""Planes: pictures of float32 that are computed from each frame, declared once as a graph of operations."""
