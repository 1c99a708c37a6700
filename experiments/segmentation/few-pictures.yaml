task: segmentation
title: Segmentation from a few pictures
datasets:
  cracks: {path: segmentation/cracks/train, test: segmentation/cracks/test}
  melanoma: {path: segmentation/melanoma/train, test: segmentation/melanoma/test}
  membranes: {path: segmentation/membranes/train, test: segmentation/membranes/test}
  vessels: {path: segmentation/vessels/train, test: segmentation/vessels/test}
methods:
  best:
  forest:
  threshold:
seeds: 3
