"""The generational loop, with selection, variation, the archive and checkpoints."""
