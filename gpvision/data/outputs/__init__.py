"""Video, masks and rows that are written as results come."""
