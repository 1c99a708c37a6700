task: prototypes
title: W-objects as the fitness cases of an evolution
notes: >-
  The same search on every row, on the weighted w-objects, and on as many random rows. The last two times both
  include finding the w-objects, since their number sets the random sample's size.
seeds: 3
datasets:
  banana: {path: tabular/banana.dat}
  phoneme: {path: tabular/phoneme.dat}
  penbased: {path: tabular/penbased.dat}
  letter: {path: tabular/letter.dat}
methods:
  gp:
    cases: {sweep: [all, w-objects, random]}
