"""What `gpvision scan` adds to the loop of `apply`: fewer and smaller frames, and a folder that tells of them."""
