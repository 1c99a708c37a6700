"""Configs, the plugin registry, the runner, run folders, model files and reports."""
