task: faces
title: The paper's comparisons of non-faces and trainers
notes: >-
  Nothing is chosen on validation photos here: every network keeps the same threshold, so that its false positives
  can be compared. soccer.gif has 15 faces and 792,772 windows. The trainers learn from equally many faces and random
  non-faces until the error is 0.05; see the training table for their epochs and seconds.
datasets:
  mit23: &mit23
    path: faces/mit23
    faces: [faces/caltech]
    tight_faces: [faces/cbcl/faces]
    scenery: [faces/scenery]
  soccer:
    <<: *mit23
    only: [soccer.gif]
methods:
  active:
    method: paper
    only_on: mit23
    non_faces: {sweep: [3000, 5200]}
  random:
    method: paper
    only_on: mit23
    active: false
    epochs: 1000
    non_faces: {sweep: [3000, 5200]}
  growing:
    method: paper
    only_on: soccer
    non_faces: {sweep: [400, 1000, 1600, 2800, 5200]}
  # Backpropagation takes one step an epoch here, as Quickprop does, at the best of the rates 0.02, 0.1 and 0.3.
  backpropagation-2000: &backpropagation
    method: paper
    only_on: soccer
    active: false
    epochs: 5000
    batch_size: null
    learning_rate: 0.3
    faces: 1000
    non_faces: 1000
  backpropagation-3000: {<<: *backpropagation, faces: 1500, non_faces: 1500}
  backpropagation-4000: {<<: *backpropagation, faces: 2000, non_faces: 2000}
  quickprop-2000: &quickprop {<<: *backpropagation, trainer: quickprop, learning_rate: null}
  quickprop-3000: {<<: *quickprop, faces: 1500, non_faces: 1500}
  quickprop-4000: {<<: *quickprop, faces: 2000, non_faces: 2000}
seeds: 1
