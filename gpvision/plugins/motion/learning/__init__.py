"""From labelled clips to the frames that a detector learns from."""
