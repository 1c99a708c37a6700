task: motion
title: Motion detection from boxes alone
notes: >-
  The first six scenes are those of few-labels.yaml, with each labelled object reduced to its box; they are still
  scored against masks. pets and ball have only boxes, so box_f_measure is the measure to read there. The ball's
  camera moves.
seeds: 3
datasets:
  highway: {path: motion/highway, boxes_only: true}
  traffic: {path: motion/traffic, boxes_only: true}
  canoe: {path: motion/canoe, boxes_only: true}
  fall: {path: motion/fall, boxes_only: true}
  office: {path: motion/office, boxes_only: true}
  campus: {path: motion/campus, boxes_only: true}
  pets: {path: motion/pets}
  ball: {path: motion/ball}
methods:
  # The shipped detector has seen these scenes.
  best: {from_scratch: true}
  mog2: {only_on: [pets, ball]}
