"""The published model of normal video: its cubes, and the sparse combinations that reconstruct them."""
