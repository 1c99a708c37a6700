"""Feature programs: their exports, their explorer page, their search, and a user's own primitives."""

import ctypes
import gc
import re
import runpy
import subprocess
import sys
import weakref

import cv2
import numpy as np
import pytest
from deap import gp

import gpvision
from gpvision import ImageClassifier, InputError
from gpvision.data.pictures import write_picture
from gpvision.harness.models import model_bytes
from gpvision.plugins.pictures import bench
from gpvision.vision.filters.trees import Call, nodes_of
from gpvision.vision.pictures.features import DESCRIPTORS, feature_set, register_descriptor
from gpvision.vision.pictures.features.descriptors import BUILT_IN
from gpvision.vision.pictures.features.extractor import as_frame, input_planes
from gpvision.vision.pictures.features.search import GramEvaluator
from tests.compiling import compiled, pointer
from tests.explore.conftest import model_data

LABELS = ['*/ "a"\n', "é??/", "{{ c }}"]
PLANES = ["grey", Call("gradient", ("redness", 1.0)), Call("top_hat", (Call("blur", ("grey", 4.0)), 2.0))]
WINDOWS = ["whole", Call("crop", (0.9, 0.3, 0.5, 0.8))]
EVERY_DESCRIPTOR = [
    Call(
        name, (PLANES[k % 3], WINDOWS[k % 2], (1, 2, 1, 4)[k % 4], (3, 1, 24)[k % 3], (4, 2, 1, 24, 3)[k % 5])
    )
    for k, name in enumerate([*BUILT_IN, *reversed(BUILT_IN)])
]


def blotches(count, shape=(37, 46), seed=0):
    noise = np.random.default_rng(seed).integers(256, size=(count, 12, 12, 3), dtype=np.uint8)
    return [cv2.resize(each, shape[::-1]) for each in noise]


@pytest.fixture(scope="module")
def model():
    programs = [Call("concat", tuple(EVERY_DESCRIPTOR[:2])), *EVERY_DESCRIPTOR[2:]]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "gpvision.vision.pictures.features.classifier.evolve_programs",
            lambda *_: dict.fromkeys(programs, np.zeros((1, 7))),
        )
        pictures = [each // (2 + k % 3) for k, each in enumerate(blotches(18))]
        return ImageClassifier().fit(pictures, LABELS * 6)


def test_the_exports_answer_as_the_model_does(model, tmp_path):
    shapes = (37, 46), (50, 31), (1, 1), (200, 300), (610, 707)
    pictures = [each // 3 for shape in shapes for each in blotches(2, shape, 1)]
    expected = model.predict_proba(pictures)
    assert 0.01 < np.median(expected) < 0.9
    gpvision.export(model, tmp_path / "model.py", to="python")
    exported = runpy.run_path(tmp_path / "model.py")
    library = compiled(gpvision.export(model, to="c"), "-DCLASSIFIER_MAIN")
    memory, labels = np.full(library.classifier_bytes(), 7, np.uint8), model.classes_.tolist()
    assert [each.decode() for each in (ctypes.c_char_p * 3).in_dll(library, "LABELS")] == labels
    for picture, probabilities in zip(pictures, expected, strict=True):
        # A large picture is first shrunk by OpenCV, which rounds a few pixels the other way.
        tolerance, of_c = 0.02 if len(picture) > 600 else 1e-3, np.empty(3, np.float32)
        best = library.classify(pointer(memory), pointer(picture), *picture.shape[1::-1], pointer(of_c))
        np.testing.assert_allclose(
            [of_c, exported["predict_proba"](picture)], [probabilities] * 2, atol=tolerance
        )
        assert exported["predict"](picture) == labels[best] == labels[probabilities.argmax()]
    write_picture(tmp_path / "grey.png", pictures[0][..., 0])
    printed = subprocess.check_output([sys.executable, "-Xutf8", "model.py", "grey.png"], cwd=tmp_path)
    assert float(printed.split()[-1]) == pytest.approx(
        model.predict_proba([tmp_path / "grey.png"]).max(), abs=1e-3
    )


@pytest.mark.parametrize("name", ["edges", "lbp", "histogram", "max_pool", "column_spectra"])
def test_an_export_holds_what_one_descriptor_needs_and_no_more(name):
    few = ImageClassifier(max_nodes=6, descriptors=(name,), population=6, generations=0, alterations=())
    assert few.fit(blotches(6), [1, 2] * 3).nodes_ == 6
    compiled(gpvision.export(few, to="c"), "-O0")


def test_deap_runs_a_program_as_the_model_and_the_explorer_do(model):
    frame, pset = blotches(1)[0], feature_set(["grey", "redness"])
    planes, blocks = input_planes([frame], colour=True), model.extractor_([frame])
    expected = [np.hstack(blocks[:2]), *blocks[2:]]
    for program, (_, root), (values,) in zip(
        model.programs_, model.filter_trees(frame), expected, strict=True
    ):
        run = gp.compile(gp.PrimitiveTree(nodes_of(program, pset)), pset)
        np.testing.assert_array_equal(run(planes["grey"][0], planes["redness"][0]), values)
        np.testing.assert_array_equal(root.values, values)
        assert str(root) == str(program)


def test_the_explorer_takes_one_picture_or_none(model, tmp_path):
    write_picture(tmp_path / "one.png", blotches(1)[0])
    for on in (tmp_path / "one.png", None):
        filters = model_data(gpvision.explorer(model, on=on))["filters"]
        assert sum(each["size"] for each in filters) == model.nodes_
        assert ("plane" in filters[1]["root"]["children"][0]) == bool(on)


@pytest.mark.parametrize(
    ("options", "message"), [({"to": "latex"}, "no formula"), ({"to": "c", "max_nodes": 20}, "train again")]
)
def test_exports_that_cannot_be_made_get_a_message(model, options, message):
    with pytest.raises(InputError, match=message):
        gpvision.export(model, **options)


def test_resizing_agrees_with_opencv():
    picture = blotches(1, (101, 77))[0]
    by_opencv = cv2.resize(picture, (30, 43), interpolation=cv2.INTER_AREA)
    assert np.abs(as_frame(picture, (43, 30)).astype(int) - by_opencv).max() <= 1


def spots(count, seed):
    """Half have a small dark spot anywhere, which the uneven light hides from any one threshold."""
    rng = np.random.default_rng(seed)
    pictures = [cv2.resize(rng.uniform(60, 250, (2, 2)), (24, 24)) for _ in range(count)]
    for picture in pictures[::2]:
        picture[rng.integers(22) :, rng.integers(22) :][:2, :2] *= 0.7
    return [np.uint8(each + rng.random(each.shape) * 3) for each in pictures], np.arange(count) % 2


@pytest.mark.parametrize("seed", range(10))
def test_evolution_finds_a_filter_for_a_small_defect(seed):
    filters, descriptors = ("blur", "laplacian", "black_hat", "add"), ("avg_pool", "max_pool")
    found = ImageClassifier(
        programs=8, filters=filters, descriptors=descriptors, alterations=(), random_state=seed
    )
    pictures, codes = spots(60, 100)
    assert np.mean(found.fit(*spots(40, seed)).predict(pictures) == codes) > 0.9


def test_threads_and_memory_change_no_model(monkeypatch):
    states = []
    for threads, cache_mb in ((1, 512), (3, 0)):
        monkeypatch.setattr("gpvision.threads._share", threads)
        fitted = ImageClassifier(programs=3, cache_mb=cache_mb).fit(*spots(20, 0))
        fitted.cache_mb = 1
        states.append(model_bytes(fitted))
    assert states[0] == states[1]


def test_mirrored_copies_are_dropped_where_they_change_the_class():
    rng = np.random.default_rng(0)
    ramps = [np.uint8(np.linspace(0, 99, 12)[:: (-1) ** k] + rng.uniform(0, 99, (12, 12))) for k in range(20)]
    assert "mirror" not in ImageClassifier(programs=2).fit(ramps, [0, 1] * 10).alterations_


def test_a_users_descriptor_is_evolved_with_and_saved(monkeypatch, tmp_path):
    monkeypatch.setattr(DESCRIPTORS, "_entries", dict(DESCRIPTORS))
    with pytest.raises(InputError, match="depends on that plane alone"):
        register_descriptor(lambda planes, rows, columns: planes - planes.mean(), "centred")
    with pytest.raises(InputError, match="did you mean 'hog'"):
        ImageClassifier(descriptors=("hogs",)).fit(*spots(8, 0))
    register_descriptor(lambda planes, rows, columns: np.ptp(planes, axis=(1, 2)), "span")
    pictures, codes = spots(20, 0)
    own = ImageClassifier(programs=2, descriptors=("span",)).fit(pictures, codes)
    assert "span(" in str(own.programs_[0])
    loaded = gpvision.load(gpvision.save(own, tmp_path / "own.gpv"))
    np.testing.assert_array_equal(loaded.predict_proba(pictures), own.predict_proba(pictures))
    with pytest.raises(InputError, match="'span' is your own Python"):
        gpvision.export(own, to="python")


def test_the_benchmark_runs_both_sides(monkeypatch):
    for name, value in {"PICTURES": 20, "POPULATION": 10, "GENERATIONS": 2, "SEEDS": 1}.items():
        monkeypatch.setattr(bench, name, value)
    losses = re.findall(r"best loss (\S+)", "\n".join(row.detail for row in bench.compare()))
    assert np.isfinite(list(map(float, losses))).tolist() == [True] * 4


def test_a_searchs_caches_are_freed_without_a_collection():
    planes = {"grey": np.random.default_rng(0).random((4, 16, 16), np.float32)}
    grams, held = GramEvaluator(planes), weakref.ref(planes["grey"])
    gc.disable()
    try:
        del grams, planes
        assert held() is None
    finally:
        gc.enable()
