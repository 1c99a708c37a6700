from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpvision.errors import InputError
from gpvision.harness.config.experiment import load_config
from gpvision.harness.documents import parse_overrides, read_settings, read_yaml
from gpvision.learn.fuzzy import Mamdani
from gpvision.plugins.ranking.criteria import Criteria
from tests.harness.conftest import CONFIG
from tests.mutations import mutated

TAGS = [f"!!{tag} ".encode() for tag in ("bool", "int", "float", "timestamp", "binary", "set", "omap")]
SYNTAX = [*TAGS, b"&a ", b"*a", b"<<: ", b"? ", b"|", b"---\n", b"2024-02-30", b"0x", b'"\\ud800"']
MAMDANI = """\
inputs: {heat: {range: [0, 50], sets: {low: [0, 0, 30], high: [20, 40, 50, 50]}}}
output: {fan: {range: [0, 1], sets: {slow: [0, 0, 1], fast: [0, 1, 1]}}}
rules: [if heat is low then fan is slow, if heat is not low or heat is high then fan is fast]
"""
CRITERIA = """\
terms: {low: [0, 0.25, 0.5], high: 1}
criteria:
  age: {weight: 2, convert: {18 to under 21: low, 21+: high}}
  fee: {weight: low, kind: cost}
"""


@settings(max_examples=200)
@given(content=mutated(CONFIG, SYNTAX))
def test_a_mutated_config_is_read_or_refused(config, content):
    config.write_bytes(content)
    try:
        assert load_config(config).jobs()
    except InputError as error:
        assert str(error).startswith(str(config))


@pytest.mark.parametrize(
    ("kind", "text"), [(Mamdani, MAMDANI), (Criteria, CRITERIA)], ids=["fuzzy", "ranking"]
)
@given(data=st.data())
def test_mutated_rules_are_read_or_refused(tmp_path, kind, text, data):
    (path := tmp_path / "rules.yaml").write_bytes(data.draw(mutated(text, SYNTAX)))
    try:
        rules = read_settings(kind, path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert kind.parse(rules.settings()).settings() == rules.settings()


@pytest.mark.parametrize(
    "value", ["!!bool maybe", "!!timestamp soon", '!!int ""', '"\\UFFFFFFFF"', "%YAML 1.3\n---\na"]
)
def test_what_the_parser_trips_over_is_refused(value):
    with pytest.raises(InputError, match="not valid YAML"):
        parse_overrides([f"seeds={value}"])


def test_no_break_spaces_from_a_web_page_are_named(config):
    config.write_text(CONFIG.replace("task: ", "task:\u00a0"), "utf-8")
    with pytest.raises(InputError, match=r"line 2: .*no-break spaces"):
        read_yaml(config)


def test_a_file_that_cannot_be_opened(config, monkeypatch):
    def denied(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "read_bytes", denied)
    with pytest.raises(InputError, match=r"guess\.yaml: cannot be read \(Permission denied"):
        read_yaml(config)


def test_keys_stay_as_they_are_spelt(tmp_path):
    (tmp_path / "names.yaml").write_text("base: &base {007: 1, 1.10: 2}\nnames: {<<: *base, 1.1: 3, true: 4}")
    assert read_yaml(tmp_path / "names.yaml")["names"] == {"007": 1, "1.10": 2, "1.1": 3, "true": 4}
