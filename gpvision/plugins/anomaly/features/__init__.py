"""What an evolved score reads: the motion of each cell, against what is usual there."""
