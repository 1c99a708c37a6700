task: anomaly
title: Abnormal events on UCSD Ped2
notes: >-
  Every method learns from all 16 normal clips, and takes its threshold from each quarter of them as a model of the
  others scores it. The measures are over all 2,010 test frames together, with no normalisation by clip.
datasets:
  ped2:
    path: anomaly/ped2
methods:
  paper:
  lu:  # Three scales and a model for each location, as Lu, Shi and Jia describe it.
    method: paper
    three_scales: true
    gradients: true
    per_location: true
    basis_vectors: 10
    tolerance: 0.04
    most_combinations: 20
    memory_mb: 512
  gp:
  best:
  energy:
seeds: 3
