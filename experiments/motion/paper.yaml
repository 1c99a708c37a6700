task: motion
title: The published motion detector on real video (Tables 4–6)
notes: >-
  Of the frames that show an object, the first half trains, the next quarter chooses the program, and the last is
  the test. Unlike the paper's, our ball clip has a moving camera, and its labels are boxes. So indoor, a hall seen by
  a fixed camera, also stands in for the paper's ball, with the same window.
seeds: 10
datasets:
  ball: {path: motion/ball, protocol: cutouts, window: 32, relit: true, transfer: [vehicles, boats, pedestrians]}
  indoor: {path: motion/station, protocol: cutouts, window: 32, relit: true, transfer: [vehicles, boats, pedestrians]}
  vehicles: {path: motion/highway, protocol: cutouts, relit: true, transfer: [ball, indoor, boats, pedestrians]}
  boats: {path: motion/canoe, protocol: cutouts, relit: true, transfer: [ball, indoor, vehicles, pedestrians]}
  pedestrians: {path: motion/pets, train: false}
methods:
  paper: {}
  threshold: {}
