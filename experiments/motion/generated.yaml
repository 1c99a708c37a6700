task: motion
title: Long generated scenes
notes: >-
  Both learn from 25 labelled frames of the first 40 seconds. The street runs for four minutes, with pedestrians that
  are not to be found. The water runs for an hour, through cloud, sun and dusk.
seeds: 1
datasets:
  street: {kind: scene, scene: vehicles, protocol: events, length: 6000}
  water: {kind: scene, scene: boats, protocol: events, length: 90000}
methods:
  best: {}
