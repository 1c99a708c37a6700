task: motion
title: Detectors on other scenes and under other light
notes: On another scene, `best` notices that its stored background does not fit, and builds a new one as it goes.
seeds: 3
datasets:
  highway: {path: motion/highway, relit: true, transfer: [traffic, canoe]}
  traffic: {path: motion/traffic, relit: true, transfer: [highway, canoe]}
  canoe: {path: motion/canoe, relit: true, transfer: [highway, traffic]}
methods:
  # The shipped detector has seen these scenes.
  best: {from_scratch: true}
  paper: {}
