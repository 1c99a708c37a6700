import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpvision.errors import InputError
from gpvision.gp import Cases, EvolutionSettings, Language, Program, Scorer, Team, outputs_of
from gpvision.gp.evolution.breeder import Breeder
from gpvision.gp.language.operations import ARITHMETIC, CONDITIONS, REGIONS
from tests.gp import oracle

AWKWARD = [0.0, -0.0, 1.0, -1.0, np.nan, np.inf, -np.inf, 3e38, -3e38, 1e-45, 2.5, 7.0, 19.0]
PAPER = (*ARITHMETIC, *CONDITIONS, *REGIONS)
LANGUAGES = {
    "table": Language(list(oracle.SCALARS), 4),
    "cutouts": Language(PAPER, (5, 21), constants=(-3, 24)),
    "planes": Language(PAPER, (2, 9, 4), fixed_corners=True),
}


def random_programs(language, seed, count=12):
    options = EvolutionSettings(population=count, initial_depth=(0, 5), max_size=40)
    population = Breeder(language, options, np.random.default_rng(seed)).first()
    return [Program.from_genes(population.tree(row), language) for row in range(count)]


def random_cases(shape, seed, count, awkward_share):
    rng = np.random.default_rng(seed)
    ordinary = rng.uniform(-2, 22, (count, *shape))
    return np.where(rng.random(ordinary.shape) < awkward_share, rng.choice(AWKWARD, ordinary.shape), ordinary)


@pytest.mark.parametrize("kind", LANGUAGES)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), awkward_share=st.sampled_from([0, 0.02, 0.5]))
def test_kernels_agree_exactly_with_gp_compile(kind, seed, awkward_share):
    language = LANGUAGES[kind]
    programs, cases = random_programs(language, seed), random_cases(language.shape, seed, 11, awkward_share)
    # Repeated, so that the cases fill whole vectors and more than one block.
    computed = outputs_of(programs, language, np.concatenate([cases] * 50))
    for program, row in zip(programs, computed, strict=True):
        np.testing.assert_array_equal(row, np.tile(oracle.outputs(program, cases), 50), err_msg=str(program))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("div(5, 0)", 1),
        ("div(nan, -0.0)", 1),
        ("mul(3e38, 10)", np.inf),
        ("if_(eq(nan, nan), 1, 2)", 2),
        ("AVG(1.9, 0, 0, 0)", 0.5),
        ("MAX(nan, -inf, inf, 0.2)", 2),
        ("MIN(99, 99, 1, 1)", 4),
    ],
)
def test_the_documented_special_cases(text, expected):
    assert Program.parse(text, Language(PAPER, (2, 3)))(np.arange(6).reshape(1, 2, 3)) == [expected]


def test_windows_give_what_their_copies_give():
    language, picture = LANGUAGES["planes"], random_cases((30, 17), 0, 2, 0.02)
    tops, lefts = np.meshgrid([0, 7, 21], [0, 5, 13])
    windows = Cases.windows(picture, (9, 4), tops, lefts)
    copies = [
        picture[:, top : top + 9, left : left + 4] for top, left in zip(tops.flat, lefts.flat, strict=True)
    ]
    programs = random_programs(language, 0, 40)
    np.testing.assert_array_equal(
        outputs_of(programs, language, windows), outputs_of(programs, language, copies)
    )
    with pytest.raises(InputError, match="leaves the picture"):
        Cases.windows(picture, (9, 4), [22], [0])


def scaled_error(outputs, targets, weights):
    design = np.column_stack((outputs, np.ones(len(outputs)))) * np.sqrt(weights)[:, None]
    fitted = design @ np.linalg.lstsq(design, targets * np.sqrt(weights))[0]
    return np.sum((fitted - targets * np.sqrt(weights)) ** 2) / weights.sum()


def rate(hits, weights, among):
    return np.average(hits[among], weights=weights[among])


LOSSES = {
    "accuracy": lambda o, t, w: np.average((o > 0) != (t > 0), weights=w),
    "balanced_accuracy": lambda o, t, w: (rate(o <= 0, w, t > 0) + rate(o > 0, w, t <= 0)) / 2,
    "f_measure": lambda o, t, w: 1 - 2 * w[(o > 0) & (t > 0)].sum() / (w[o > 0].sum() + w[t > 0].sum()),
    "mae": lambda o, t, w: np.average(abs(o - t), weights=w),
    "mse": lambda o, t, w: np.average((o - t) ** 2, weights=w),
    "scaled_mse": scaled_error,
    "clipped_mse": lambda o, t, w: scaled_error(o.clip(-1, 1), t, w),
}


@pytest.mark.parametrize("fitness", LOSSES)
def test_fused_losses_follow_their_formulas(fitness):
    rng, language = np.random.default_rng(0), Language(["add", "sub", "mul"], 3)
    cases, weights = rng.normal(size=(1500, 3)), rng.random(1500)
    targets = cases[:, 0] * cases[:, 1] + 0.3
    programs = [*random_programs(language, 1), Program.parse("add(mul(Att[0], Att[1]), 1000)", language)]
    expected = [LOSSES[fitness](program(cases).astype(float), targets, weights) for program in programs]
    losses = Scorer(language, cases, targets, weights, fitness=fitness).losses(programs)
    np.testing.assert_allclose(losses, expected, rtol=1e-4, atol=1e-5)


def test_a_nan_output_is_the_worst_error_and_the_negative_class():
    language = Language(["add"], 1)
    program, cases = Program.parse("Att[0]", language), [[np.nan], [1.0]]
    assert Scorer(language, cases, [0, 1], fitness="mse").evaluate(program) == (np.inf,)
    assert Scorer(language, cases, [0, 1], fitness="accuracy").evaluate(program) == (0,)


def test_shared_subtrees_are_computed_once_and_regions_kept_between_calls():
    language = LANGUAGES["cutouts"]
    scorer = Scorer(language, random_cases(language.shape, 0, 50, 0), np.zeros(50))
    shared = "MAX(add(1, 2), 0, 9, 3)"
    scorer.losses(Program.parse(text, language) for text in (f"add({shared}, {shared})", f"mul({shared}, 2)"))
    assert scorer.evaluator.executed_nodes == 4
    scorer.losses([Program.parse(f"sub({shared}, 1)", language)])
    assert scorer.evaluator.executed_nodes == 5


def test_a_team_and_its_single_tree_agree_exactly():
    language, rng = LANGUAGES["table"], np.random.default_rng(0)
    team = Team(
        random_programs(language, 5), np.sort(rng.normal(size=(12, 2))), rng.normal(size=(12, 2)), [0.1, 2]
    )
    cases = random_cases(language.shape, 0, 300, 0.2)
    np.testing.assert_array_equal(team.as_program(1)(cases), team(cases)[:, 1])


def test_cases_of_another_shape_are_refused():
    with pytest.raises(InputError, match=r"shape \(4,\), not \(3,\)"):
        Program.parse("Att[3]", LANGUAGES["table"])(np.zeros((2, 3)))


def test_arrays_that_are_not_aligned():
    table = np.zeros(728, np.uint8)[2:722].view(np.float32).reshape(3, 60).T
    table[:] = [1, 2, 4]
    assert (Program.parse("add(Att[0], Att[2])", Language(["add"], 3))(table) == 5).all()
