"""What the methods that train one dense network share."""

from typing import Any, Self

from gpvision.harness.contracts import Method
from gpvision.learn.network import Network, TrainingSettings


class NetworkMethod(Method, TrainingSettings):
    """It keeps `network_` in its state."""

    def state(self) -> dict[str, Any]:
        return super().state() | {"network": self.network_.state()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.network_: Network = Network.from_state(state["network"])
        return super().restore(state)
