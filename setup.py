"""The one thing that setup.cfg cannot say: the packages, with the configs that `gpvision tables` runs."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["gpvision", "gpvision.*"]), "gpvision.experiments"])
