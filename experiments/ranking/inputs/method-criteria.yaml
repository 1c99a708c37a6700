# Ranks the methods of a run folder. Any test metric of the run can take the place of accuracy.
criteria:
  accuracy: {weight: 0.8}
  seconds: {weight: 0.1, kind: cost}
  bytes: {weight: 0.1, kind: cost}
