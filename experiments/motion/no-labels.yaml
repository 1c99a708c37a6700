task: motion
title: Motion detection without labels
notes: >-
  The nine scenes form three groups. Each is scored by a detector that was evolved as in pretrain.yaml, but without
  its group. The detector runs from the video's first frame, with no stored background. mog2 and knn have OpenCV's
  defaults, shadows as background, and a median filter. fps is on one thread, without decoding.
seeds: 3
datasets:
  highway:
    path: motion/highway
    protocol: no-labels
    pretraining: &first
      paths: [motion/highway, motion/traffic, motion/canoe, motion/fall, motion/office, motion/campus,
              motion/station, motion/board, motion/candela, motion/corridor]
      rough: [motion/ucsd-birds, motion/ucsd-boats, motion/ucsd-bottle, motion/ucsd-freeway, motion/ucsd-ocean,
              motion/ucsd-peds, motion/ucsd-surf, motion/ucsd-surfers]
      without: [motion/highway, motion/canoe, motion/candela]
  canoe: {path: motion/canoe, protocol: no-labels, pretraining: *first}
  candela: {path: motion/candela, protocol: no-labels, pretraining: *first}
  traffic:
    path: motion/traffic
    protocol: no-labels
    pretraining: &second
      <<: *first
      without: [motion/traffic, motion/office, motion/campus]
  office: {path: motion/office, protocol: no-labels, pretraining: *second}
  campus: {path: motion/campus, protocol: no-labels, pretraining: *second}
  fall:
    path: motion/fall
    protocol: no-labels
    pretraining: &third
      <<: *first
      without: [motion/fall, motion/station, motion/board]
  station: {path: motion/station, protocol: no-labels, pretraining: *third}
  board: {path: motion/board, protocol: no-labels, pretraining: *third}
methods:
  pretrained: {}
  mog2: {}
  knn: {}
