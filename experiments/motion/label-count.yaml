task: motion
title: F-measure against the number of labelled frames
seeds: 3
datasets:
  highway: {path: motion/highway, labelled_frames: {sweep: [1, 5, 10, 25]}}
  traffic: {path: motion/traffic, labelled_frames: {sweep: [1, 5, 10, 25]}}
  canoe: {path: motion/canoe, labelled_frames: {sweep: [1, 5, 10, 25]}}
  fall: {path: motion/fall, labelled_frames: {sweep: [1, 5, 10, 25]}}
  office: {path: motion/office, labelled_frames: {sweep: [1, 5, 10, 25]}}
  campus: {path: motion/campus, labelled_frames: {sweep: [1, 5, 10, 25]}}
methods:
  # The shipped detector has seen these scenes.
  best: {from_scratch: true}
