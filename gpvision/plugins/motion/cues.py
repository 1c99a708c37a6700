"""The planes that `best` may look at, and the three decisions that it evolves.

A scout finds, on a quarter-size grid, where anything may be. A second team decides there at half size, and a third
settles the doubtful pixels at full size. Each sees the map of the one before. Cues are scaled to about ±1.
"""

from dataclasses import dataclass

from gpvision.plugins.motion.motion_value import GREY
from gpvision.plugins.motion.planes.graph import SCALAR, Graph

FULL, HALF, QUARTER = range(3)
STAGES = ("scout", "coarse", "fine")
# Above 0 where something moves.
VERDICT = "verdict"
COLOUR_PLANES = ("grey", "blue", "red")
# The states that a model keeps. The others describe one moment, and start at 0.
BACKGROUNDS = tuple(f"back_{name}" for name in COLOUR_PLANES)
HABITS = ("usual_grey", "usual_hue", "usual_change", "usual_texture")

import os, json

T = json.loads(os.environ.get("T", "{}"))


def cue_graph() -> Graph:
    graph = Graph()
    _declare_memory(graph)
    _declare_light(graph)
    cues = _declare_cues(graph)
    _declare_decisions(graph, cues)
    _declare_updates(graph)
    return graph


def _declare_memory(graph: Graph) -> None:
    # Training frames that one frame stands for; those after which a stopped object is background; log-odds to add.
    for name in ("pace", "patience", "leniency"):
        graph.setting(name)
    graph.channel("grey", *GREY)
    graph.apply("halve", graph.channel("full_blue", 227, -150, -77), "blue")
    graph.apply("halve", graph.channel("full_red", -29, -150, 179), "red")
    graph.state("back_grey", FULL)
    for name in ("back_blue", "back_red", *HABITS, "last_lit", "quick", "last_motion", "busy", "waited"):
        graph.state(name, HALF)
    for name in ("started", "last_gain", "youth", "lost"):
        graph.state(name, SCALAR)


def _declare_light(graph: Graph) -> None:
    """The gain between the frame and the background, and whether they still show the same scene."""
    now, back = (graph.apply("halve halve halve", name) for name in ("grey", "back_grey"))
    busy = graph.apply("halve halve", "busy")
    miss = f"({now} - last_gain * {back}) / (last_gain * {back} + 16) * 8 * started"
    graph.map("trust", f"(1.01 - {busy}) / (1 + {miss} * {miss}) * (0.01 if max({now}, {back}) > 240 else 1)")

    def mean(name: str, expression: str) -> str:
        return graph.apply("mean", graph.map(name, expression))

    mean("trusted_now", f"trust * ({now} + 1)"), mean("trusted_back", f"trust * ({back} + 1)")
    graph.apply("mean", now, "mean_now"), graph.apply("mean", back, "mean_back")
    mean("both", f"({now} - mean_now) * ({back} - mean_back)")
    mean("now_alone", f"({now} - mean_now) * ({now} - mean_now)")
    mean("back_alone", f"({back} - mean_back) * ({back} - mean_back)")
    graph.map("likeness", "(both_mean + 4) / sqrt((now_alone_mean + 4) * (back_alone_mean + 4))")
    graph.map(
        "restart",
        "1 if (lost > 50 if False else lost + 100 * (1 - started) * (1 if likeness < 0.7 else 0)) > 50 else 0".replace(
            "(lost > 50 if False else lost", "(lost"
        ),
    )
    graph.map("gain", "1 if restart > 0 else clip(trusted_now_mean / trusted_back_mean, 0.1, 10)")
    graph.map("per_gain", "(1 - restart) / gain")


def _declare_cues(graph: Graph) -> list[str]:
    graph.map("full_brighter", "(grey - min(back_grey * gain, 255)) * (per_gain / 32)")
    graph.map("full_differs", "abs(full_brighter)")
    graph.apply("halve", "full_brighter", "brighter")
    graph.apply("halve", "full_differs", "differs")
    graph.map("lit", "grey_halve / (gain * 128)")
    graph.map("bluer", "(blue - back_blue * gain) * (per_gain / 12)")
    graph.map("redder", "(red - back_red * gain) * (per_gain / 12)")
    # A shadow scales the background's colour, so this is the part of the difference that none explains.
    shade = "(grey_halve + 8) / (back_grey_halve + 8)"
    graph.map(
        "hue", f"(abs(blue - back_blue * ({shade})) + abs(red - back_red * ({shade}))) * (per_gain / 12)"
    )
    graph.map("ratio", "clip(brighter * 64 / (back_grey_halve + 16), -2, 2)")
    graph.map("odd_grey", "differs / (differs + 3 * usual_grey + 0.1) * 2")
    graph.map("odd_hue", "hue / (hue + 3 * usual_hue + 0.1) * 2")
    graph.map("change", "abs(lit - last_lit) * (4 * started)")
    graph.map("motion", "0.5 * last_motion + 0.5 * change")
    graph.map("odd_motion", "motion / (motion + 3 * usual_change + 0.05) * 2")
    graph.map("sudden", "abs(lit - quick) * (4 * started)")
    graph.apply("avg", "brighter")
    graph.map("texture", "abs(brighter - brighter_avg) * 4")
    graph.map("odd_texture", "texture / (texture + 3 * usual_texture + 0.1) * 2")
    for name in ("lit", "back_grey_halve"):
        graph.apply("max", name), graph.apply("min", name)
    graph.map("edges", "(lit_max - lit_min) * 2")
    graph.map("new_edges", "(edges - (back_grey_halve_max - back_grey_halve_min) / 64) * (1 - restart)")
    graph.map(
        "beyond",
        "max(max(lit * 4 - back_grey_halve_max / 32, back_grey_halve_min / 32 - lit * 4), 0) * (1 - restart)",
    )
    graph.map("odd", "max(odd_grey, odd_hue)")
    graph.map("blueness", "blue / (gain * 32)")
    graph.map("redness", "red / (gain * 32)")
    cues = [
        "brighter",
        "differs",
        "bluer",
        "redder",
        "hue",
        "ratio",
        "odd_grey",
        "odd_hue",
        "motion",
        "odd_motion",
        "sudden",
        "texture",
        "odd_texture",
        "edges",
        "new_edges",
        "beyond",
        "odd",
        "usual_grey",
        "usual_change",
        "lit",
        "blueness",
        "redness",
    ]
    return [c for c in cues if c not in T.get("drop", [])]


def _declare_decisions(graph: Graph, cues: list[str]) -> None:
    def around(planes: list[str], *contexts: str) -> list[str]:
        return [graph.apply(context, plane) for plane in planes for context in contexts]

    wide = around(
        cues, "halve", "halve avg", "halve max", "halve min", "halve halve avg", "halve halve halve avg"
    )
    near = [*cues, *around(cues, "avg", "max", "min")]
    graph.map("everywhere", "abs(odd_halve) + 1") if "odd" in cues else None
    graph.map("nothing", "min(everywhere, -8)")
    graph.decide("scout", "everywhere", "nothing", wide)

    graph.map("scouted", "clip(scout / 4, -1, 1)")
    graph.map("promising", f"{graph.apply('max', 'scout')} + {T.get('promise', 2.5)}")
    graph.apply("double", "scouted", "hint")
    graph.map("unpromising", "min(hint * 4, -2)")
    hints = [
        "hint",
        *around(
            ["scouted"],
            "avg",
            "max",
            "min",
            "avg double",
            "halve avg",
            "halve max",
            "halve halve avg",
            "max max min min",
        ),
    ]
    graph.decide("coarse", "promising", "unpromising", [*hints, *near, *wide])

    graph.map("found", "clip(coarse / 4, -1, 1)")
    graph.apply("max", "found"), graph.apply("min", "found")
    graph.map("doubtful", f"min(found_max + {T.get('doubt', 0.4)}, {T.get('sure', 0.9)} - found_min)")
    graph.apply("double", "found", "guess")
    guesses = [
        "guess",
        *around(
            ["found"],
            "avg",
            "max",
            "min",
            "avg double",
            "avg avg",
            "max min",
            "min max",
            "halve avg",
            "halve avg avg",
            "halve halve avg",
        ),
    ]
    sharp = ["full_brighter", "full_differs", *around(["full_differs"], "avg", "max", "min")]
    graph.decide(
        "fine", "doubtful", "guess", [*guesses, *sharp, *near, *(hints if T.get("h", 1) else []), *wide]
    )
    graph.map(VERDICT, f"{graph.apply('avg', 'fine')} + leniency")


def _declare_updates(graph: Graph) -> None:
    graph.map("next_started", "max(started, 1)")
    graph.map("next_last_gain", "gain")
    graph.map("next_lost", "(lost + pace) * (1 - restart) if likeness < 0.6 else 0")
    # After a restart it falls like 1 / frames.
    graph.map("next_youth", "1 if restart > 0 else youth / (1 + 0.25 * youth * pace)")
    graph.map("next_last_lit", "lit")
    graph.map("next_last_motion", "motion")
    graph.map(
        "next_quick", f"lit if started < 1 else quick + (lit - quick) * min({T.get('quick', 0.1)} * pace, 1)"
    )
    graph.map("next_busy", "1 if found_max > 0 else 0")
    graph.map("next_waited", "waited + pace if busy > 0 else max(waited - 4 * pace, 0) * 0.9")
    graph.map(
        "rate", f"(0.2 if waited > patience else (1 - max(busy, next_busy)) * {T.get('rate', 0.02)}) * pace"
    )
    graph.map("learning", "min(rate + (next_youth if next_youth > 0.03 else 0), 1)")
    graph.apply("double", "learning", "full_learning")
    graph.map(
        "next_back_grey",
        f"grey if restart > 0 else back_grey + full_learning * 32 * clip(full_brighter, -{T.get('clip', 0.5)}, {T.get('clip', 0.5)})",
    )
    for name, difference in (("blue", "bluer"), ("red", "redder")):
        graph.map(
            f"next_back_{name}",
            f"{name} if restart > 0 else back_{name} + learning * 12 * clip({difference}, -0.5, 0.5)",
        )
    for habit, cue in zip(HABITS, ("differs", "hue", "change", "texture"), strict=True):
        graph.map(
            f"next_{habit}",
            f"{habit} + learning * {T.get('habit', 0.5)} * (min({cue}, 3 * {habit} + 0.1) - {habit})",
        )
