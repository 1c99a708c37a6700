task: pictures
title: ECG pictures, normal or not
notes: >-
  Five stratified folds of Khan and Hussain's 12-lead pictures; the paper's own are not available. Sensitivity is the share of
  abnormal pictures found. This is an exercise in classifying pictures, and no medical device.
seeds: 3

datasets:
  ecg:
    path: ecg
    merge:
      normal: ["[Nn]ormal*"]
      abnormal: ["*"]
    positive: abnormal

methods:
  paper:
  gp:
  best:
  network:
  regions:
  majority:
  paper-units:
    method: paper
    hidden: {sweep: [30, 40, 45]}
