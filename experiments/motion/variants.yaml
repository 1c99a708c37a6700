task: motion
title: Variants of `best` that learn from the 25 labelled frames alone
notes: >-
  `small` has at most 60 nodes, and `boosting` is gradient boosting in the place of each team, on the same planes.
seeds: 3
datasets:
  highway: {path: motion/highway}
  traffic: {path: motion/traffic}
  canoe: {path: motion/canoe}
  fall: {path: motion/fall}
  office: {path: motion/office}
  campus: {path: motion/campus}
  station: {path: motion/station}
  board: {path: motion/board}
  candela: {path: motion/candela}
methods:
  scratch: {method: best, from_scratch: true}
  small: {method: best, max_nodes: 60}
  boosting: {}
