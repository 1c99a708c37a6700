"""Whether the coming days will be wet, from a weather station’s daily reports."""
