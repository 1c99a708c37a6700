task: prototypes
title: Reducing a training sample
notes: >-
  Five stratified folds, with equal rows kept together and columns standardised on the training part.
  Random keeps as many rows as best may. Gp and gmdh are fitted to the weighted w-objects.
seeds: 3
datasets:
  banana: {path: tabular/banana.dat}
  phoneme: {path: tabular/phoneme.dat}
  penbased: {path: tabular/penbased.dat}
  letter: {path: tabular/letter.dat}
methods:
  all-1nn:
  random:
  stolp:
  fris-stolp:
  w-objects:
  gmdh:
  gp:
  best:
