import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and without deadlines, since the first example may compile a kernel.
settings.register_profile(
    "gpvision", deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.load_profile("gpvision")


def pytest_collection_modifyitems(items):
    # The outside install compiles its own kernels, so it would otherwise keep one worker busy at the end.
    items.sort(key=lambda item: item.path.name != "test_install.py")


@pytest.fixture(scope="session")
def real_data():
    """Look up a path under $GPVISION_DATA, skipping the test where it is absent."""

    def find(relative):
        path = Path(os.environ.get("GPVISION_DATA", "")) / relative
        if "GPVISION_DATA" not in os.environ or not path.exists():
            pytest.skip(f"needs {relative} under $GPVISION_DATA")
        return path

    return find


@pytest.fixture(scope="module")
def browser():
    """Not for the session, as Playwright holds the thread's event loop, which other tests need."""
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None) or pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
