import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from gpvision.errors import InputError
from gpvision.gp import Language, Program, Team, register_primitive
from gpvision.gp.language.primitives import PRIMITIVES
from gpvision.plugins.motion.cues import cue_graph
from gpvision.plugins.motion.windows.motion_value import GREY, MOTION, motion_graph
from gpvision.vision.planes.fusing import can_fuse
from gpvision.vision.planes.graph import NEIGHBOURS, Graph, Plane
from gpvision.vision.planes.resampling import at_size, mask_above_zero
from gpvision.vision.planes.runtime import Runtime

SHAPES = st.tuples(st.integers(1, 40), st.integers(1, 70))


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8)


def grey_of(frame):
    return (frame.astype(int) @ GREY + 128) >> 8


def squares(plane):
    return sliding_window_view(np.pad(plane, 1, "edge"), (3, 3))


def halved(plane):
    even = np.pad(plane, [(0, side % 2) for side in plane.shape], "edge")
    return even.reshape(len(even) // 2, 2, -1, 2).mean(axis=(1, 3))


def doubled(plane, shape):
    for axis, side in enumerate(shape):
        places = (np.arange(side) - 0.5) / 2
        plane = np.apply_along_axis(
            lambda line, p=places: np.interp(p, np.arange(len(line)), line), axis, plane
        )
    return plane


def shifted(plane, down, right):
    return np.pad(plane, 2, "edge")[2 + down :, 2 + right :][: plane.shape[0], : plane.shape[1]]


OBVIOUS = {
    "avg": lambda plane: squares(plane).mean(axis=(2, 3)),
    "max": lambda plane: squares(plane).max(axis=(2, 3)),
    "min": lambda plane: squares(plane).min(axis=(2, 3)),
    "halve": halved,
    "halve double": lambda plane: doubled(halved(plane), plane.shape),
    "mean": lambda plane: plane.mean(keepdims=True),
    **{name: lambda plane, offset=offset: shifted(plane, *offset) for name, offset in NEIGHBOURS.items()},
}


@settings(max_examples=30)
@given(shape=SHAPES)
@example(shape=(1, 1))
@example(shape=(3, 16))
@example(shape=(3, 17))
@example(shape=(2, 48))
def test_each_operation_matches_its_obvious_twin(shape):
    graph, frame = Graph(), noise(shape)
    names = {operations: graph.apply(operations, graph.channel("grey", *GREY)) for operations in OBVIOUS}
    runtime = Runtime(graph, names.values(), shape)
    runtime.feed(frame)
    for operations, name in names.items():
        np.testing.assert_allclose(
            runtime[name], OBVIOUS[operations](grey_of(frame)), rtol=1e-6, err_msg=name
        )


@given(source=SHAPES, target=SHAPES, halving=st.booleans())
def test_resampling_is_the_rounded_mean_of_each_block(source, target, halving):
    frame = noise((2 * target[0], 2 * target[1]) if halving else source)

    def block(index, axis):
        start, end = (k * frame.shape[axis] // target[axis] for k in (index, index + 1))
        return slice(start, max(end, start + 1))

    means = [frame[block(y, 0), block(x, 1)].mean(axis=(0, 1)) for y, x in np.ndindex(target)]
    np.testing.assert_array_equal(at_size(frame, target).reshape(-1, 3), np.floor(np.array(means) + 0.5))


@given(source=SHAPES, target=SHAPES)
def test_masks_take_the_nearest_pixel(source, target):
    plane = np.random.default_rng(0).standard_normal(source, np.float32)
    nearest = [((2 * np.arange(n) + 1) * m) // (2 * n) for m, n in zip(source, target, strict=True)]
    np.testing.assert_array_equal(mask_above_zero(plane, *target), 255 * (plane[np.ix_(*nearest)] > 0))


@pytest.mark.parametrize("width", [319, 300, 160])
def test_slightly_smaller_frames_are_enlarged_by_repeating_pixels(width):
    frame = noise((9, width))
    np.testing.assert_array_equal(
        at_size(frame, (10, 320)), frame[np.arange(10) * 9 // 10][:, np.arange(320) * width // 320]
    )


@pytest.mark.parametrize("n", [1, 5])
def test_the_motion_value_follows_the_paper(n):
    frames, runtime = [noise((6, 9), seed) for seed in range(9)], Runtime(motion_graph(n), [MOTION], (6, 9))
    for t, frame in enumerate(frames):
        runtime.feed(frame)
        x = [grey_of(frames[max(t - i, 0)]) for i in range(n + 1)]
        np.testing.assert_allclose(
            runtime[MOTION], sum(abs(x[i] - x[i + 1]) * (n - i) / n for i in range(n)), 1e-6
        )


@pytest.mark.parametrize(
    ("difference", "fused"),
    [(None, True), (lambda a, b: -(b - a), True), (lambda a, b: np.diff([b, a], axis=0)[0], False)],
    ids=["built in", "a user's, traced", "a user's, interpreted"],
)
def test_a_team_decides_only_where_asked_and_only_its_planes_are_computed(difference, fused, monkeypatch):
    name = "difference" if difference else "sub"
    if difference:
        monkeypatch.setattr(PRIMITIVES, "_entries", dict(PRIMITIVES._entries))
        register_primitive(name, difference, (float, float))
    graph, frame = Graph(), noise((21, 35))
    half = graph.apply("halve", graph.channel("grey", *GREY))
    inputs = ["grey", graph.apply("halve", half), graph.apply("max", "grey")]
    graph.decide("answer", graph.map("bright", f"{half} - 128"), graph.map("fallback", "-grey"), inputs)
    team = Team.alone(Program.parse(f"{name}(grey, grey_halve_halve)", Language([name], 3, inputs)))
    assert can_fuse(team) == fused
    runtime = Runtime(graph, ["answer"], (21, 35), teams={"answer": team})
    runtime.feed(frame)

    def spread(plane, side):
        return np.kron(plane, np.ones((side, side)))[:21, :35]

    grey = grey_of(frame)
    expected = np.where(spread(halved(grey), 2) > 128, grey - spread(halved(halved(grey)), 4), -grey)
    np.testing.assert_allclose(runtime["answer"], expected)
    with pytest.raises(KeyError):
        runtime["grey_max"]


@pytest.mark.parametrize(
    "formula",
    [
        *(f"{name}(a)" for name in ("neg", "abs", "sqrt")),
        *(f"{name}(a, b)" for name in ("add", "sub", "div", "min", "max")),
        *("mul(a, -0.0)", "if_(lt(a, b), a, inf)", "if_(gt(a, b), 2.5, b)"),
    ],
)
def test_fused_loops_give_the_engines_values(formula):
    odd = np.array([0, -0.0, 1, -2.5, 1e-42, 3e38, np.inf, -np.inf, np.nan], np.float32)
    a, b = np.meshgrid(odd, odd)
    graph = Graph(Plane(name, "state", 0, (name,)) for name in "ab")
    graph.planes["out"] = Plane("out", "map", 0, ("a", "b"), formula)
    runtime = Runtime(graph, ["out"], a.shape, memory=False)
    runtime.set_states({"a": a, "b": b})
    runtime.feed(noise(a.shape))
    ours, expected = runtime["out"].ravel(), graph["out"].program(np.column_stack((a.ravel(), b.ravel())))
    np.testing.assert_array_equal(ours, expected)
    np.testing.assert_array_equal(np.signbit(ours[ours == 0]), np.signbit(expected[ours == 0]))


@pytest.mark.parametrize(("memory", "last"), [(True, 3), (False, 1)])
def test_a_state_advances_only_with_memory(memory, last):
    graph = Graph()
    graph.state("count", 0)
    graph.map("shown", f"-{graph.map('next_count', 'count + 1')}")
    runtime = Runtime(graph, ["shown"], (3, 5), memory=memory)
    for _ in range(3):
        runtime.feed(noise((3, 5)))
    assert (runtime["shown"] == -last).all()


def test_a_stored_graph_is_checked():
    planes = cue_graph().as_json()
    assert Graph.from_json(planes).planes == cue_graph().planes
    halving, formula = (
        next(k for k, p in enumerate(planes) if p["operation"] == op) for op in ("halve", "map")
    )
    for index, change in [
        (halving, {"level": 0}),
        (halving, {"operation": "run"}),
        (halving, {"whole": True}),
        (formula, {"formula": "exit()"}),
    ]:
        with pytest.raises(InputError):
            Graph.from_json([*planes[:index], planes[index] | change, *planes[index + 1 :]])


def test_a_decision_may_be_offered_later_planes_but_none_that_depend_on_it():
    graph = cue_graph()
    graph.offer("coarse", graph.apply("avg", graph.map("mine", "blue * red")), "odd")
    assert Graph.from_json(graph.as_json())["coarse"].inputs == (*cue_graph()["coarse"].inputs, "mine_avg")
    for message, arguments in {"not depend": ("coarse", "found"), "mine": ("fine", "mien")}.items():
        with pytest.raises(InputError, match=message):
            graph.offer(*arguments)


def test_mistakes_in_declaring_a_plane_are_named():
    graph = cue_graph()
    for message, declare in {
        "another plane named 'edges'": lambda: graph.map("edges", "lit * 2"),
        "its operators are": lambda: graph.map("square", "lit ** 2"),
        "blur": lambda: graph.apply("blur", "lit"),
        "does not fit": lambda: graph.map("mixed", "lit + grey") and Graph.from_json(graph.as_json()),
        "is given no value": lambda: Runtime(graph, ["pace"], (4, 4)),
    }.items():
        with pytest.raises(InputError, match=message):
            declare()
