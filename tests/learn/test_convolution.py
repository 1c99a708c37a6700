import numpy as np
from scipy.signal import correlate2d

from gpvision.learn.convolution import Convolution, ConvolutionalNetwork, OrthogonalDescent

PLAN = (Convolution(3, 3, 2), Convolution(4, 2), Convolution(1, 3))


def test_layers_are_strided_correlations():
    random = np.random.default_rng(0)
    network = ConvolutionalNetwork.random((Convolution(1, 3, 2), Convolution(1, 4)), random)
    cutout = random.standard_normal((network.side, network.side), np.float32)
    first, second = (layer.matrices[0] for layer in network.layers)
    hidden = np.maximum(correlate2d(cutout, first.reshape(3, 3), "valid")[::2, ::2], 0)
    np.testing.assert_allclose(network(cutout[np.newaxis]), hidden.ravel() @ second, rtol=1e-4)


def test_gradients_match_finite_differences():
    random = np.random.default_rng(1)
    network = ConvolutionalNetwork.random(PLAN, random, np.float64)
    for layer in network.layers:
        layer.biases[0][:] = random.normal(0, 0.1, len(layer.biases[0]))
    cutouts, truth = random.standard_normal((5, 9, 9)), np.array([1, 0, 1, 1, 0.0])

    def loss_with(weights, index, change):
        weights[index] += change
        odds = network(cutouts)
        weights[index] -= change
        return (np.logaddexp(0, odds) - truth * odds).sum()

    for layer, gradient in zip(network.layers, network.gradients(cutouts, truth), strict=True):
        numerical = [
            (loss_with(layer.weights, k, 1e-6) - loss_with(layer.weights, k, -1e-6)) / 2e-6
            for k in range(len(gradient))
        ]
        np.testing.assert_allclose(gradient, numerical, atol=1e-6)


def test_descent_learns_to_see_a_bar_wherever_it_is():
    random = np.random.default_rng(2)
    network = ConvolutionalNetwork.random(
        (Convolution(8, 3), Convolution(8, 3, 2), Convolution(1, 3)), random
    )
    descent, truth = OrthogonalDescent(network, 0.01), np.repeat(np.float32([1, 0]), 50)

    def batch():
        cutouts = 0.3 * random.standard_normal((100, 9, 9), np.float32)
        cutouts[np.arange(50), random.integers(1, 8, 50)] += 1
        cutouts[np.arange(50, 100), :, random.integers(1, 8, 50)] += 1
        return cutouts

    for _ in range(60):
        descent.step(batch(), truth, 0.03)
    assert ((ConvolutionalNetwork.from_state(network.state())(batch()) > 0) == truth).mean() > 0.95
    assert network(batch()[:0]).shape == (0,)
