task: regression
title: Formulas for four tables
datasets:
  airfoil: {path: regression/airfoil.csv}
  concrete: {path: regression/concrete.csv}
  nikuradse: {path: regression/nikuradse.csv}
  tower: {path: regression/tower.csv}
methods:
  gp:
  best:
  linear:
seeds: 3
