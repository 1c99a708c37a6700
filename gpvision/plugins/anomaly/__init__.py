"""Abnormal events in surveillance video, learnt from normal video alone. See docs/anomaly.md."""
