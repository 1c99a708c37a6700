"""The reducers, neighbour rules, learners and stream classifiers that w-objects are compared with or serve."""
