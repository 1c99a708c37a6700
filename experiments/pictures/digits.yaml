task: pictures
title: Handwritten digits
notes: Five stratified folds of the 1,797 digits that come with scikit-learn, so it needs no files.
seeds: 3

datasets:
  digits: {kind: digits}

methods:
  paper:
    size: [8, 8]
    target_error: 0.002
  network:
  best:
  majority:
