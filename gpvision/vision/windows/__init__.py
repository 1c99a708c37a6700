"""The learner for windows: a judge slides over a pyramid, and the windows that it accepts merge into boxes."""
