"""The explorer page's template, styles and scripts."""
