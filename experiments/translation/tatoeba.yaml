task: translation
title: Direct English–Indonesian translation
notes: >-
  chrF is a fraction here; multiply by 100 for points. The rules were developed on lines 1–250, which are the
  training split. Both methods use the same dictionary, and neither depends on the seed.
seeds: 3
datasets:
  tatoeba:
    english: translation/tatoeba.eng
    indonesian: translation/tatoeba.ind
    dictionary: translation/freedict-eng-ind.index
    training_share: 0.5
methods:
  paper:
  word-for-word:
