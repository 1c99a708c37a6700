"""Finding upright faces in pictures, with a window that slides over a pyramid."""
