"""The learner for still pictures with masks, in which evolution designs the planes as well as the decisions."""
