task: motion
title: Motion detection from 25 labelled frames
notes: >-
  Each method gets the 25 labelled frames of a scene's split.json and the frames before them, then runs through the
  video from its first frame. `boosting` is gradient boosting in the place of each team of `best`, on the same planes.
  fps is on one thread, without decoding.
seeds: 3
datasets:
  highway: {path: motion/highway}
  traffic: {path: motion/traffic}
  canoe: {path: motion/canoe}
  fall: {path: motion/fall}
  office: {path: motion/office}
  campus: {path: motion/campus}
methods:
  best: {}
  small: {method: best, max_nodes: 60}
  paper: {}
  mog2: {}
  knn: {}
  boosting: {}
