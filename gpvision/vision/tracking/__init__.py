"""Following objects from frame to frame, and counting those that cross a line."""
