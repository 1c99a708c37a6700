"""A feed-forward network with dense or local receptive fields, and its trainers.

fields = np.hstack([blocks((20, 20), 4), blocks((20, 20), 5)])
network = Network.random(400, [Layer(41, "tanh", fields), Layer(1, "tanh")], seed=0)
errors = train(network, windows, targets, TrainingSettings(trainer="quickprop", target_error=0.05))
scores = network(windows)[:, 0]
"""

from gpvision.learn.network.model import Layer, Network, Unit, blocks
from gpvision.learn.network.training import Loss, Trainer, TrainingSettings, train

__all__ = ["Layer", "Loss", "Network", "Trainer", "TrainingSettings", "Unit", "blocks", "train"]
