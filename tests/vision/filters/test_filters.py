"""The primitives on planes, against OpenCV and SciPy, and their trees through every way of running them."""

import json

import cv2
import numpy as np
import pytest
from deap import gp
from scipy import ndimage

from gpvision.errors import InputError
from gpvision.gp import EvolutionSettings
from gpvision.vision.filters import FILTERS, Size, register_filter
from gpvision.vision.filters.evaluator import FilterEvaluator, cost_of, reach_of
from gpvision.vision.filters.primitives import BUILT_IN, PLANE
from gpvision.vision.filters.stacks import run_primitive
from gpvision.vision.filters.trees import Call, declare, evolve_trees, filter_set, tree_from_json, tree_of
from gpvision.vision.planes.export import source_code
from gpvision.vision.planes.export.pipeline import Pipeline
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.runtime import Runtime
from tests.compiling import c_masks

NOISE = np.random.default_rng(0).random((3, 37, 83), np.float32)


def example(name, value=3):
    planes = iter(["a", "b"])
    kinds = FILTERS[name].arguments
    return Call(name, tuple(next(planes) if kind is PLANE else kind.values[value] for kind in kinds))


def graph_with_inputs():
    graph = Graph()
    graph.map("a", f"{graph.channel('blue', 256, 0, 0)} / 256")
    graph.map("b", f"{graph.channel('red', 0, 0, 256)} / 256")
    return graph


@pytest.mark.parametrize("shape", [(1, 1), (2, 15), (5, 16), (40, 17), (3, 64), (300, 131)])
def test_taps_are_folded_as_scipy_does_at_any_size(shape):
    plane = np.random.default_rng(1).random(shape, np.float32)
    blurred = cv2.GaussianBlur(plane, (11, 11), 2, borderType=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(run_primitive("blur", plane, 2.0), blurred, atol=1e-5)
    np.testing.assert_array_equal(
        run_primitive("MAX", plane, 6.0), ndimage.maximum_filter(plane, 13, mode="nearest")
    )
    disc = np.hypot(*np.mgrid[-3:4, -3:4]) < 3.3
    eroded = ndimage.minimum_filter(plane, footprint=disc, mode="nearest")
    np.testing.assert_array_equal(run_primitive("erode", plane, 3.0), eroded)


def test_a_wide_blur_through_the_pyramid_is_a_gaussian():
    spot = np.zeros((96, 96), np.float32)
    spot[40:48, 40:48] = 1
    np.testing.assert_allclose(run_primitive("blur", spot, 8.0), ndimage.gaussian_filter(spot, 8), atol=0.012)


@pytest.mark.parametrize("angle", [0, 22.5, 45, 112.5])
def test_oriented_filters_answer_to_their_own_direction(angle):
    y, x = np.mgrid[-32:33, -32:33]
    along = x * np.cos(np.radians(angle)) + y * np.sin(np.radians(angle))
    wave, dark_line = np.sin(2 * np.pi * along / 7), 1 - np.exp(-(along**2) / 4)
    assert run_primitive("slope", along, 2.0, angle)[32, 32] == pytest.approx(2, abs=0.01)
    own, across = (run_primitive("gabor", wave, 2.0, each)[32, 32] for each in (angle, angle + 90))
    assert own > 10 * across
    assert run_primitive("line", dark_line, 4.0, angle + 90)[32, 32] < 0.1
    for dark, bright, sizes in (("valley", "ridge", [1.5]), ("dark_bar", "bright_bar", [4.0, 1.5])):
        assert (
            run_primitive(dark, dark_line, *sizes)[32, 32]
            > 0.25
            > 3 * run_primitive(bright, dark_line, *sizes)[32, 32]
        )


def test_the_stack_the_runtime_and_both_exports_agree_on_every_primitive(tmp_path):
    frames = np.uint8(255 * np.stack([NOISE, NOISE[::-1], NOISE], axis=-1))
    frames[..., 2] = frames[..., 1]
    evaluator = FilterEvaluator({"a": frames[..., 0] / 256, "b": frames[..., 2] / 256}.get)
    graph, trees = graph_with_inputs(), [example(name, value) for name in BUILT_IN for value in (0, -1)]
    roots = [declare(graph, tree) for tree in trees]
    runtime = Runtime(Graph.from_json(json.loads(json.dumps(graph.as_json()))), roots, NOISE.shape[1:])
    runtime.feed(frames[-1])
    for tree, root in zip(trees, roots, strict=True):
        np.testing.assert_array_equal(evaluator(tree)[-1], runtime[root], str(tree))

    total = Call("gabor", ("a", 2.0, 45.0))
    for tree in map(example, ("valley", "top_hat", "dark_bar", "pyramid", "mix", "shift")):
        total = Call("add", (total, tree))
    middle = float(np.median(evaluator(total)))
    pipeline, names = Pipeline(graph, graph.formula(f"{declare(graph, total)} - {middle}")), {}
    exec(source_code(pipeline, "python"), names)
    (tmp_path / "filters.c").write_text(source_code(pipeline, "c"), "utf-8")
    expected = np.uint8(evaluator(total) > middle) * 255
    np.testing.assert_array_equal([names["Detector"]().apply(frame) for frame in frames], expected)
    np.testing.assert_array_equal(c_masks(tmp_path / "filters.c", list(frames)), expected)


@pytest.mark.parametrize("name", ["blur", "gabor", "closing", "pyramid", "bright_bar"])
def test_nothing_beyond_a_trees_reach_counts(name):
    tree, plane = example(name, -1), np.random.default_rng(2).random((1, 256, 256), np.float32)
    margin = -(-int(reach_of(tree)) // 16) * 16
    changed = np.full_like(plane, 9)
    kept = (0, *[slice(112 - margin, 144 + margin)] * 2)
    changed[kept] = plane[kept]
    before, after = (FilterEvaluator({"a": each}.get)(tree)[0, 112:144, 112:144] for each in (plane, changed))
    assert margin < 112
    np.testing.assert_array_equal(before, after)


def test_equal_subtrees_are_computed_and_paid_for_once_within_the_budget():
    calls = []
    others = {"note": lambda plane: calls.append(1) or plane}
    shared = Call("note", (Call("blur", ("a", 2.0)),))
    tree = Call("sub", (shared, Call("abs", (shared,))))
    for megabytes, expected in ((1, 1), (0, 2)):
        calls.clear()
        FilterEvaluator({"a": NOISE}.get, megabytes, others)(tree)
        assert len(calls) == expected
    assert cost_of(tree) == cost_of(shared) + 2


def test_deap_reads_and_runs_a_tree():
    pset = filter_set(["a"])
    program = gp.PrimitiveTree.from_string("mix(slope(a, 1.5, 45.0), pyramid(a, 2), -0.5)", pset)
    tree = tree_of(program)
    assert str(tree) == "mix(slope(a, 1.5, 45), pyramid(a, 2), -0.5)"
    assert tree_from_json(json.loads(json.dumps(tree))) == tree
    np.testing.assert_array_equal(
        gp.compile(program, pset)(NOISE[0]), FilterEvaluator({"a": NOISE}.get)(tree)[0]
    )


@pytest.mark.parametrize("seed", range(10))
def test_evolution_finds_a_users_filter_and_its_size(seed):
    def rim(graph: Graph, plane: str, size: Size) -> str:
        wide, narrow = (FILTERS[name].declare(graph, plane, size) for name in ("dilate", "erode"))
        return graph.formula(f"{wide} - {narrow}")

    register_filter(rim)
    evaluator, seen = FilterEvaluator({"a": NOISE}.get), []
    wanted = evaluator(Call("rim", ("a", 2.0)))

    def losses(trees):
        seen.extend(trees)
        return [np.square(evaluator(tree) - wanted).mean() for tree in trees]

    settings = EvolutionSettings(population=60, generations=10, initial_depth=(1, 2), max_size=9)
    best = evolve_trees(losses, filter_set(["a"], ["rim", "blur", "sub"]), settings, seed).best
    assert (str(tree_of(best)), best.loss) == ("rim(a, 2)", 0)
    assert len(seen) == len(set(seen))


def test_mistakes_are_named():
    def untyped(graph, plane): ...

    def whole_picture(graph: Graph, plane: str) -> str:
        return graph.apply("mean", plane)

    with pytest.raises(InputError, match="a type for each argument"):
        register_filter(untyped)
    with pytest.raises(InputError, match="one height and width"):
        run_primitive("add", NOISE[0], NOISE[0].T)
    with pytest.raises(InputError, match="unknown filter"):
        filter_set(["a"], ["blurr"])
    with pytest.raises(InputError, match="at most 128"):
        graph_with_inputs().fold("convolve", "a", [(0, 129, 1)])
    register_filter(whole_picture)
    with pytest.raises(InputError, match="from the pixels nearby"):
        run_primitive("whole_picture", NOISE)
