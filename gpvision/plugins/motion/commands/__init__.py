"""What the motion task does for each command."""
