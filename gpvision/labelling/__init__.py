"""`gpvision label`: a local page on which to label pictures, while a model learns from each change."""
