"""A reader for each format. Those of pictures give an `Export` and know no clip; those of videos give `Drawn`."""
