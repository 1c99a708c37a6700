import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.linear_model import Ridge

from gpvision.learn.ridge import Validation, centred_targets, fit_classifier, leave_one_out, sequential_loss

CODES = np.arange(30) % 3


def cases(versions, length):
    features = np.random.default_rng(0).normal(size=(30, versions, length))
    features[np.arange(30), :, CODES] += 3
    return np.float32((features - features.mean(axis=(0, 1))) / length**0.5)


@pytest.mark.parametrize("length", [8, 100])
def test_the_classifier_is_scikit_learns_ridge(length):
    features = cases(2, length) + 1
    peer = Ridge(0.6).fit(features.reshape(60, -1), np.eye(3)[CODES.repeat(2)])
    ours = fit_classifier(features.copy(), CODES, Validation(0, 0.3, 1))
    np.testing.assert_allclose(
        features[:, 0] @ ours.weights + ours.bias, peer.predict(features[:, 0]), atol=1e-3
    )


def test_leaving_out_in_closed_form_equals_fitting_again():
    features = cases(2, 20)
    loss, penalty, sharpness = leave_one_out(features, CODES)
    extended, scores = np.dstack([features, np.ones((30, 2))]), []
    for kept in ~np.eye(30, dtype=bool):
        peer = Ridge(2 * penalty, fit_intercept=False)
        peer.fit(extended[kept].reshape(58, -1), np.eye(3)[CODES[kept].repeat(2)])
        scores += [*peer.predict(extended[~kept, 0])]
    truths = (np.eye(3)[CODES] * 30 + 1 / 3) / 31
    assert loss == pytest.approx(-np.sum(truths * log_softmax(sharpness * np.array(scores), 1)) / 30, 1e-3)


def test_the_sequential_loss_predicts_each_case_from_those_before():
    features, targets = cases(1, 20)[:, 0], centred_targets(CODES)
    gram, errors, variances = features @ features.T + np.eye(30, dtype=np.float32), [], []
    for k in range(30):
        weights = np.linalg.solve(gram[:k, :k], gram[:k, k])
        errors.append(targets[k] - weights @ targets[:k])
        variances.append(gram[k, k] - weights @ gram[:k, k])
    noise = np.mean(np.square(errors).T / variances)
    assert sequential_loss(gram, targets) == pytest.approx(
        np.log(noise * np.array(variances)).mean() / 2, 1e-4
    )
