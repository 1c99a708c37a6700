task: rainfall
title: Will the next day be wet at Batam?
notes: >-
  Trained on 2014–2021 and tested on 2022–2023. A day is wet with 1 mm or more, a trace is dry, and days
  without a reading are left out and counted.
datasets:
  batam:
    path: weather/batam
    date: Tanggal
    day_first: true
    rain: RR
    trace: [8888]
    missing: [9999]
    # To choose settings without seeing the test, set until to 2021-12-31 and test_from to 2019-01-01.
    test_from: 2022-01-01
methods:
  fuzzy:
  paper:
  gp:
  logistic:
  persistence:
  majority:
seeds: 3
