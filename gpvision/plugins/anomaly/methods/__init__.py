"""The detectors: evolved, as published, and the baseline."""
