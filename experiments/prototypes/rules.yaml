task: prototypes
title: The six neighbour rules
notes: Each rule sees the whole training part.
seeds: 3
datasets:
  banana: {path: tabular/banana.dat}
  phoneme: {path: tabular/phoneme.dat}
  penbased: {path: tabular/penbased.dat}
  letter: {path: tabular/letter.dat}
methods:
  all-1nn:
  knn:
  exponential:
  parzen:
  variable-parzen:
  potentials:
