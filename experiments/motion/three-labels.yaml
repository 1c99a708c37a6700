task: motion
title: Motion detection from three labelled frames
notes: As few-labels.yaml, with three of the labelled frames that show an object, evenly spread.
seeds: 3
datasets:
  highway:
    path: motion/highway
    labelled_frames: 3
    pretraining: &first
      paths: [motion/highway, motion/traffic, motion/canoe, motion/fall, motion/office, motion/campus,
              motion/station, motion/board, motion/candela, motion/corridor]
      rough: [motion/ucsd-birds, motion/ucsd-boats, motion/ucsd-bottle, motion/ucsd-freeway, motion/ucsd-ocean,
              motion/ucsd-peds, motion/ucsd-surf, motion/ucsd-surfers]
      without: [motion/highway, motion/canoe, motion/candela]
  canoe: {path: motion/canoe, labelled_frames: 3, pretraining: *first}
  candela: {path: motion/candela, labelled_frames: 3, pretraining: *first}
  traffic:
    path: motion/traffic
    labelled_frames: 3
    pretraining: &second
      <<: *first
      without: [motion/traffic, motion/office, motion/campus]
  office: {path: motion/office, labelled_frames: 3, pretraining: *second}
  campus: {path: motion/campus, labelled_frames: 3, pretraining: *second}
  fall:
    path: motion/fall
    labelled_frames: 3
    pretraining: &third
      <<: *first
      without: [motion/fall, motion/station, motion/board]
  station: {path: motion/station, labelled_frames: 3, pretraining: *third}
  board: {path: motion/board, labelled_frames: 3, pretraining: *third}
methods:
  best: {}
