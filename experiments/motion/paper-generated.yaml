task: motion
title: The published motion detector on generated scenes
notes: The twin of paper.yaml, with exact masks and a fixed camera. It needs no files.
seeds: 10
datasets:
  ball: {kind: scene, scene: ball, protocol: cutouts, window: 32, relit: true, transfer: [vehicles, boats]}
  vehicles: {kind: scene, scene: vehicles, protocol: cutouts, relit: true, transfer: [ball, boats]}
  boats: {kind: scene, scene: boats, protocol: cutouts, relit: true, transfer: [ball, vehicles]}
methods:
  paper: {}
  threshold: {}
