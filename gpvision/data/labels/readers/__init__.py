"""A reader for each format, which gives an `Export`. Only those of videos need the clip."""
