from inspect import isfunction, ismodule, signature
from pathlib import Path

import gpvision
from gpvision import gp
from gpvision.harness.config.reference import reference
from tests.docs import write_api

API = [entry for section in write_api.SECTIONS for entry in write_api.entries(section)]


def test_the_reference_is_current_and_explains_every_key():
    page = reference()
    committed = (Path(__file__).parents[2] / "docs/reference.md").read_text("utf-8")
    assert committed == page, "run `make reference`"
    keys = [row for row in page.splitlines() if row.startswith("| `") and row.count(" | ") > 2]
    assert keys
    assert [row for row in keys if row.endswith("|  |")] == []


def test_the_api_page_is_current():
    assert write_api.PAGE.read_text("utf-8") == write_api.page(), "run `make reference`"


def test_the_api_page_has_every_public_name():
    public = {*gpvision.__all__, *(f"gp.{name}" for name in gp.__all__ if not ismodule(getattr(gp, name)))}
    assert public - {name for name, _ in API} == set(), "add these to SECTIONS in write_api.py"


def test_every_function_on_the_api_page_explains_its_parameters():
    for name, members in API:
        value = write_api.find(name)
        for function in filter(isfunction, [value, *(getattr(value, member) for member in members)]):
            section = write_api.sections(function)[1].get("Parameters", "")
            explained = {
                each.lstrip("*") for names, _ in write_api.parameters(section) for each in names.split(", ")
            }
            assert explained == set(signature(function).parameters) - {"self"}, function.__qualname__
