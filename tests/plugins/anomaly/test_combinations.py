import numpy as np
import pytest
from scipy.linalg import subspace_angles

from gpvision.data.frames import ArrayClip
from gpvision.errors import InputError
from gpvision.plugins.anomaly.bench import plain_scores
from gpvision.plugins.anomaly.methods.paper import SparseCombinations
from gpvision.plugins.anomaly.sparse_coding.combinations import learn_combinations, reconstruction_errors
from gpvision.plugins.anomaly.sparse_coding.cubes import THREE_SCALES, Cutter, sample


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_recovers_known_subspaces(seed):
    rng = np.random.default_rng(seed)
    subspaces = rng.normal(size=(4, 3, 30))
    clean = unit(np.vstack([rng.normal(size=(300, 3)) @ subspace for subspace in subspaces]))
    bases, counts = learn_combinations(unit(clean + rng.normal(0, 0.005, clean.shape)), 3, 0.01, 20, rng)
    assert len(bases) == 4
    assert counts.sum() == len(clean)
    for subspace in subspaces:
        assert min(subspace_angles(subspace.T, basis.T).max() for basis in bases) < 0.02
    assert reconstruction_errors(unit(rng.normal(size=(50, 30))), bases, 0.01).min() > 0.3


def test_the_test_stops_at_the_first_combination_that_fits():
    bases = np.eye(3, dtype=np.float32)[:, np.newaxis]
    samples = np.array([[0.6, 0.8, 0], [0, 0.6, 0.8], [0, 0, 1]], np.float32)
    assert reconstruction_errors(samples, bases, 0.7) == pytest.approx([0.64, 0.64, 0])
    assert reconstruction_errors(samples, bases, 0.1) == pytest.approx([0.36, 0.36, 0])


def test_scores_equal_the_papers_formula_in_plain_numpy(normal, running):
    model = SparseCombinations(basis_vectors=5, most_combinations=8).fit(normal[:4])
    assert model.predict(running).max() > 0.01
    assert model.predict(running) == pytest.approx(plain_scores(model, list(running)), abs=1e-5)


def test_only_moving_places_give_cubes_at_each_scale():
    cutter = Cutter(THREE_SCALES, gradients=True, least_motion=1)
    for step in range(6):
        grey = np.zeros((120, 160), np.uint8)
        grey[10:20, 20:30] = 255 * (step % 2)
        locations, cubes = cutter(grey)
        assert len(cubes) == (3 if step == 5 else 0)
    assert locations.tolist() == [16 + 2, 192, 192 + 12]
    assert np.linalg.norm(cubes, axis=1) == pytest.approx(1, abs=1e-5)


def test_the_sample_fits_its_budget_and_covers_the_whole_video():
    batches = ((np.full(50, frame), np.full((50, 10), frame, np.float32)) for frame in range(400))
    frames, cubes = sample(batches, 10, 40_000, np.random.default_rng(0))
    assert cubes.nbytes == 40_000
    assert (cubes[:, 0] == frames).all()
    assert np.bincount(frames // 100) == pytest.approx(250, abs=50)


def blinking_board(squares):
    """Squares of 5 pixels, on which those that are true in the 2×2 pattern blink."""
    pattern = np.tile(np.kron(squares, np.ones((5, 5), np.uint8)), (12, 16))
    return ArrayClip(100 * (time % 2) * pattern.astype(np.uint8) for time in range(20))


def test_new_normal_video_stops_alarms_and_the_dictionary_stays_bounded():
    boards = [blinking_board(np.eye(4)[corner].reshape(2, 2)) for corner in range(4)]
    model = SparseCombinations(components=500, basis_vectors=1, most_combinations=2)
    model.fit(boards[:1] * 4)
    for board in boards[1:]:
        assert model.predict(board)[5:].min() > 0.5
        assert model.partial_fit([board]).predict(board).max() < 0.05
        assert len(model.dictionary_.bases) == 2


def test_with_a_model_for_each_location_the_same_motion_elsewhere_is_abnormal():
    here = [frame.pixels * (np.arange(160) < 20)[:, np.newaxis] for frame in blinking_board(np.eye(2))]
    elsewhere = ArrayClip(np.roll(here, 80, axis=2))
    shared, local = (
        SparseCombinations(components=4, basis_vectors=1, per_location=each).fit([ArrayClip(here)] * 4)
        for each in (False, True)
    )
    assert max(shared.predict(elsewhere).max(), local.predict(ArrayClip(here)).max()) < 0.05
    assert local.predict(elsewhere)[5:].min() > 0.3


def test_a_combination_that_would_span_everything_is_refused():
    with pytest.raises(InputError, match="basis_vectors must be fewer"):
        SparseCombinations.parse({"basis_vectors": 100})
