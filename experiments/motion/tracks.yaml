task: motion
title: Tracks and counts
notes: >-
  Each method learns from 25 labelled frames of the first half, and its tracks in the second half are scored. idf1
  is the share of boxes that carry the right identity, where a box matches at an overlap of 0.5. count_error is the
  sum of the errors of the counts, over all lines and both directions, as a share of the true crossings. The lines
  cut the frame into thirds. Both methods use the same tracker.
seeds: 3
datasets:
  pets:
    path: motion/pets
    protocol: tracks
    lines: [[256, 0, 256, 576], [512, 0, 512, 576], [0, 192, 768, 192], [0, 384, 768, 384]]
  street:
    kind: scene
    scene: vehicles
    length: 3000
    protocol: tracks
    lines: [[107, 0, 107, 240], [213, 0, 213, 240], [0, 80, 320, 80], [0, 160, 320, 160]]
methods:
  best: {}
  mog2: {}
