task: motion
title: The published method against window size and overlap
seeds: 3
datasets:
  highway: {path: motion/highway}
  traffic: {path: motion/traffic}
  canoe: {path: motion/canoe}
  fall: {path: motion/fall}
  office: {path: motion/office}
  campus: {path: motion/campus}
methods:
  window: {method: paper, window: {sweep: [12, 20, 32]}}
  overlap: {method: paper, overlap: {sweep: [0, 8, 16]}}
