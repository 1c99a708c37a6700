from pathlib import Path

from gpvision.harness.config.reference import reference


def test_the_reference_is_current_and_explains_every_key():
    page = reference()
    committed = (Path(__file__).parents[2] / "docs/reference.md").read_text("utf-8")
    assert committed == page, "run `make reference`"
    keys = [row for row in page.splitlines() if row.startswith("| `") and row.count(" | ") > 2]
    assert keys
    assert [row for row in keys if row.endswith("|  |")] == []
