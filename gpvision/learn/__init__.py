"""Learners that several plugins share."""
