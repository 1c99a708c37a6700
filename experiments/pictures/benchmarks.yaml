task: pictures
title: Four sets of a few pictures
notes: >-
  Each model learns from a set's train folder, of 120 to 200 pictures, and is scored on its test folder. FEI tells smiling faces
  from neutral ones, ORL has 40 people, and COIL-20 has 20 objects seen from all sides. `best` is `gp`.
seeds: 3

datasets:
  coil20: {path: pictures/coil20/train, test: pictures/coil20/test}
  fei1: {path: pictures/fei1/train, test: pictures/fei1/test}
  fei2: {path: pictures/fei2/train, test: pictures/fei2/test}
  orl: {path: pictures/orl/train, test: pictures/orl/test}

methods:
  gp:
  best:
  hog:
  network:
