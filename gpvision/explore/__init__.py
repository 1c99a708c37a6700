"""Tree drawings and the explorer page."""
