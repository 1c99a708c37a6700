"""A detector's whole path from frames to mask as standalone code, with one emitter for each target."""
