import numpy as np

from gpvision.plugins.faces.geometry import squares_of, usual_points
from gpvision.plugins.faces.scoring import Ranking, match

FACE = np.array([[(40, 40), (50, 40), (45, 46), (41, 51), (45, 52), (49, 51)]], float)
HIT, ELSEWHERE = (35, 35, 20, 20), (80, 80, 20, 20)


def test_a_hit_holds_all_points_is_not_too_wide_and_comes_first():
    boxes = np.array([(35, 35, 20, 16), (20, 20, 51, 51), (20, 20, 50, 50), HIT])
    assert match(boxes, FACE).tolist() == [-1, -1, 0, -1]


def test_thresholds_and_the_curve_follow_the_scores_across_pictures():
    boxes = [np.array([HIT, ELSEWHERE]), np.array([ELSEWHERE, HIT]), np.empty((0, 4)), np.array([HIT])]
    scores = [np.array([9, 1]), np.array([5, 3]), np.empty(0), np.array([2])]
    ranking = Ranking.of(boxes, scores, [FACE, FACE, FACE, FACE[:0]])
    np.testing.assert_allclose(ranking.curve() * 3, [1, 2, 2, 2])
    assert [ranking.threshold_for(count) for count in range(4)] == [5, 2, 1, 0]
    assert ranking.measures(2) == {"detection_rate": 2 / 3, "false_positives": 1, "precision": 2 / 3}


def test_a_box_gives_points_that_give_the_box_whichever_eye_comes_first():
    points = usual_points(np.array([(10, 20, 40, 40.0)]))
    for faces in (points, points[:, [1, 0, 2, 5, 4, 3]]):
        squares, angles = squares_of(faces)
        np.testing.assert_allclose([*squares[0], *angles], [30, 40, 40, 0], atol=1e-9)
