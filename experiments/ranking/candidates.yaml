task: ranking
title: Ranking candidates by fuzzy multiple-attribute decision making
notes: >-
  The candidates, the weights and the conversion tables are made up; only the four criteria are the paper's.
datasets:
  candidates:
    path: inputs/made-up-candidates.csv
    criteria: inputs/made-up-criteria.yaml
methods:
  paper:
  gp:
  equal-weights:
seeds: 3
