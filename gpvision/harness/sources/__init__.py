"""The real data sets, and downloading them."""
