task: fuzzy
title: Grain price by Mamdani inference
notes: >-
  The paper's market prices are not available, so the examples are drawn evenly from the ranges of moisture
  and dirt, and priced by the paper's rules.
datasets:
  grain:  # With no `rules`, these are gpvision/plugins/fuzzy/grain.yaml.
methods:
  paper:
  gp:
  mean:
seeds: 3
