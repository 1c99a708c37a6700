task: motion
title: The detector that gpvision ships
notes: Copy this run's models/all/pretrained/0.gpv to gpvision/plugins/motion/general/pretrained.gpv.
seeds: 1
datasets:
  all:
    kind: scenes
    paths: [motion/highway, motion/traffic, motion/canoe, motion/fall, motion/office, motion/campus,
            motion/station, motion/board, motion/candela, motion/corridor]
    rough: [motion/ucsd-birds, motion/ucsd-boats, motion/ucsd-bottle, motion/ucsd-freeway, motion/ucsd-ocean,
            motion/ucsd-peds, motion/ucsd-surf, motion/ucsd-surfers]
methods:
  pretrained: {}
