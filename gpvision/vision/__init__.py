"""What the vision tasks share. It knows no task."""
