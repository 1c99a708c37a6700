task: motion
title: Motion detection from 25 labelled frames
notes: >-
  Each method gets the 25 labelled frames of a scene's split.json and the frames before them, then runs through the
  video from its first frame. `best` builds on the detector of no-labels.yaml, which has not seen the scene. fps is
  on one thread, without decoding.
seeds: 3
datasets:
  highway:
    path: motion/highway
    pretraining: &first
      paths: [motion/highway, motion/traffic, motion/canoe, motion/fall, motion/office, motion/campus,
              motion/station, motion/board, motion/candela, motion/corridor]
      rough: [motion/ucsd-birds, motion/ucsd-boats, motion/ucsd-bottle, motion/ucsd-freeway, motion/ucsd-ocean,
              motion/ucsd-peds, motion/ucsd-surf, motion/ucsd-surfers]
      without: [motion/highway, motion/canoe, motion/candela]
  canoe: {path: motion/canoe, pretraining: *first}
  candela: {path: motion/candela, pretraining: *first}
  traffic:
    path: motion/traffic
    pretraining: &second
      <<: *first
      without: [motion/traffic, motion/office, motion/campus]
  office: {path: motion/office, pretraining: *second}
  campus: {path: motion/campus, pretraining: *second}
  fall:
    path: motion/fall
    pretraining: &third
      <<: *first
      without: [motion/fall, motion/station, motion/board]
  station: {path: motion/station, pretraining: *third}
  board: {path: motion/board, pretraining: *third}
methods:
  best: {}
  paper: {}
  mog2: {}
  knn: {}
