"""Teams that decide each pixel from the planes of a graph, for any task."""
