import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpvision.errors import InputError
from gpvision.harness.config.experiment import load_config


def test_jobs_are_datasets_by_variants_by_seeds(config):
    loaded = load_config(config, ["seeds=[4, 9]", "methods.other.method=guess", "methods.other.note=no"])
    assert sorted({variant for _, variant, _ in loaded.jobs()}) == [
        "guess@noise=0.001",
        "guess@noise=2",
        "other",
    ]
    assert len(loaded.jobs()) == 6
    assert loaded.variants["other"].new(9).settings() == {
        "random_state": 9,
        "noise": 0.1,
        "fails": "",
        "note": "no",
    }
    assert load_config(loaded.document()).jobs() == loaded.jobs()


def test_paths_are_looked_up_beside_the_config_and_then_in_the_data_folder(config, tmp_path, monkeypatch):
    (data := tmp_path / "data").mkdir()
    monkeypatch.setenv("GPVISION_DATA", str(data))
    for name in ("numbers.txt", "more.txt"):
        (data / name).write_text("1")
    assert load_config(config).datasets["few"].paths.keys() == {tmp_path / "numbers.txt"}
    assert load_config(config, ["datasets.few.path=more.txt"]).datasets["few"].paths.keys() == {
        data / "more.txt"
    }


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("methods.guess.nois=1", "methods.guess: unknown key 'nois'; did you mean 'noise'"),
        ("seed=1", "unknown key 'seed'; did you mean 'seeds'"),
        ("methods.guess.noise=loud", "methods.guess.noise: input should be a valid number, not 'loud'"),
        ("methods.guess.noise=true", "should be a valid number"),
        ("datasets.few.path=gone.txt", "datasets.few.path: gone.txt is not in"),
        ("methods.gess={}", "did you mean 'guess'"),
        ("task=moton", "did you mean 'motion'"),
        ("seeds=[1, 1]", "distinct whole numbers"),
        ("seeds=99999", "at most 100,000 jobs"),
        ("methods.guess.noise={sweep: 3}", "write a sweep as"),
        ("methods.guess.noise={sweep: [1, 1]}", "appears twice"),
        ("methods={../up: {method: guess}}", "a name may have"),
        ("methods.guess.only_on=[many]", "unknown dataset under only_on"),
        ("seeds", "expected KEY=VALUE"),
    ],
)
def test_a_mistake_gets_one_message_with_its_place(config, override, message):
    with pytest.raises(InputError, match=f"guess.yaml: .*{message}"):
        load_config(config, [override])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(config, encoding):
    expected = load_config(config).jobs()
    config.write_bytes(config.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_config(config).jobs() == expected


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: a\ntask: b", "line 2.*duplicate key"),
        ("task: [", "not valid YAML"),
        ("task: !!python/name:os.system", "not valid YAML"),
        ("just words", "key: value"),
        (BOMB, "aliases expand"),
        ("a: &a [*a]", "contains itself"),
    ],
)
def test_bad_yaml_is_refused(config, text, message):
    config.write_text(text)
    with pytest.raises(InputError, match=message):
        load_config(config)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["sweep", "path", "kind", "x"]), inner)
    ),
    max_leaves=4,
)
KEYS = [
    "task",
    "seeds",
    "datasets",
    "datasets.few",
    "datasets.few.path",
    "datasets.few.kind",
    "methods.guess.noise",
]


@settings(max_examples=300)
@given(
    key=st.sampled_from([*KEYS, "methods.guess", "methods.guess.only_on", "datasets.few.transfer"]),
    value=VALUES,
)
def test_any_value_is_accepted_or_refused_clearly(config, key, value):
    try:
        assert load_config(config, {key: value}).jobs()
    except InputError as error:
        assert str(error).startswith(str(config))


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 {k: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)),
        f"a: &a {'x' * 20_000}\nb: [{'*a, ' * 1000}]",
    ],
    ids=["merges", "a long text"],
)
def test_merges_and_long_texts_count_towards_the_limit(text, tmp_path):
    (tmp_path / "bomb.yaml").write_text(text)
    with pytest.raises(InputError, match=r"bomb\.yaml: its aliases expand"):
        load_config(tmp_path / "bomb.yaml")
