"""Anomalies made from normal video, and the training cases that they give."""
