"""The paper's motion value M, as a graph."""

from gpvision.vision.planes.graph import SCALAR, Graph

MOTION = "motion"
# ITU-R BT.601, in 256ths of blue, green and red.
GREY = (29, 150, 77)


def motion_graph(history: int) -> Graph:
    """M = Σ |x_i − x_{i+1}| · (n − i) / n over i < n, for grey values x_0 (newest) … x_n.

    Before the first frame, nothing has changed.
    """
    graph = Graph()
    graph.channel("grey", *GREY)
    graph.state("started", SCALAR)
    graph.state("last_grey", 0, "grey")
    graph.map("next_started", "max(started, 1)")
    changes = [graph.map("change", "abs(grey - last_grey) * started", whole=True)]
    for age in range(1, history):
        changes.append(graph.state(f"change_{age}", 0, changes[-1]))
    weighted = " + ".join(f"{history - age} * {change}" for age, change in enumerate(changes))
    graph.map(MOTION, f"({weighted}) / {history}")
    return graph
