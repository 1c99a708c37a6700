"""Running jobs: their keys, their processes, and what they share."""
