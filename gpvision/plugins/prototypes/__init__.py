"""Reducing a training sample to a few weighted objects, and the classifiers that use them."""
