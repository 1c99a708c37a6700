"""The learner for whole pictures: one label a picture."""
