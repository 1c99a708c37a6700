"""From clips to small grey frames at one rate, and the folds that are held out in turn."""
