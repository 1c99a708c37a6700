"""The detector for any camera: the scenes that it is evolved on, and how."""
