"""Motion detection: the published method, the per-pixel method that improves on it, and their baselines."""
