"""The planes that `best` may look at, and the three decisions that it evolves.

A scout finds, at a quarter of the size, where anything may be. A second team decides there at half size, and a
third settles the doubtful pixels at full size. Each sees the map of the one before. Cues are scaled to about ±1,
and are measured in the light of the background, whatever the light is now.
"""

from collections.abc import Iterable

from gpvision.plugins.motion.windows.motion_value import GREY
from gpvision.vision.planes.graph import NEIGHBOURS, SCALAR, VERDICT, Graph

FULL, HALF, QUARTER, EIGHTH = range(4)
# BT.601's colour differences, in 256ths of blue, green and red.
BLUE, RED = (127, -84, -43), (-21, -106, 127)
# Brightness, and the blue and red differences from it, with their backgrounds.
COLOURS = {"grey": "back_grey", "blue": "back_blue", "red": "back_red"}
# For some cues, the state that holds their usual size at each pixel.
HABITS = {"differs": "usual_grey", "hue": "usual_hue", "change": "usual_change", "texture": "usual_texture"}
# All that a detector learns to be usual at a place.
USUAL = (*HABITS.values(), "usual_patch", "restless")
# The frames for which a found patch must look the same to count as standing still.
SETTLING_FRAMES = 6
# A detector without a stored background starts so: no frame is familiar, so the first becomes the background.
COLD_START = {"familiar": 2.0} | dict.fromkeys(USUAL, 0.1)

# The cues that show an object as a whole, and those that are only worth a close look.
_ODD = ("odd", "odd_grey", "odd_hue", "odd_motion", "odd_texture")
_BROAD = (*_ODD, "hue", "sudden", "beyond", "new_edges", "unshaded")
_CLOSE = ("brighter", "differs", "ratio", "bluer", "redder", "motion", "edges", "lit", "blueness", "redness")

# What the explorer calls each plane that a team may read, and what it says of it.
MEANINGS = {
    "brighter": (
        "brighter than the background",
        "Below 0 where it is darker. Changes of light are taken out.",
    ),
    "differs": ("difference in brightness", "From the background, whether brighter or darker."),
    "ratio": (
        "relative brightening",
        "As a share of the background's brightness. A shadow is a little below 0.",
    ),
    "bluer": ("bluer than the background", "Below 0 where it is yellower."),
    "redder": ("redder than the background", "Below 0 where it is greener."),
    "hue": ("difference in colour", "From the background, leaving out what a shadow would explain."),
    "lit": ("brightness", "In the light of the background."),
    "blueness": ("blueness", "Below 0 for yellow."),
    "redness": ("redness", "Below 0 for green."),
    "motion": ("motion", "The change from frame to frame, of which the latest counts most."),
    "sudden": ("sudden change", "In brightness, from the mean of the last few frames."),
    "edges": ("edge strength", "The range of brightness among a pixel's neighbours."),
    "new_edges": ("new edges", "The edge strength that the background lacks. Below 0 where edges are gone."),
    "beyond": ("brightness new to the area", "Beyond any in the background nearby, so not from a shake."),
    "unshaded": ("change unlike a shadow", "How uneven the relative brightening is. A shadow's is even."),
    "odd": ("unusual look", "The greater of unusual brightness and unusual colour."),
    "odd_grey": ("unusual brightness", "Its difference from the background: 1 at three times the usual one."),
    "odd_hue": ("unusual colour", "Its difference from the background: 1 at three times the usual one."),
    "odd_motion": ("unusual motion", "1 at three times the motion that is usual at this place."),
    "odd_texture": ("unusual texture", "Its difference from the background: 1 at three times the usual one."),
    "odd_patch": ("unusual patch brightness", "As unusual brightness, of a patch in which ripples cancel."),
    "odd_stir": ("unusual patch motion", "Above 1 where a patch moves more than it usually does."),
    "outside": ("outside the usual range", "How far a patch's brightness is outside the range seen there."),
    "usual_grey": ("usual flicker", "How much this place usually differs from its background."),
    "restless": ("usual motion", "How much this place usually moves, as leaves and water do."),
    "ghostly": ("sign of a ghost", "High where an object has left, and the background still shows it."),
    "all_moving": ("share of the frame that moves", "High when the camera shakes."),
    "all_differing": ("share of the frame that differs", "From the background. High when a cloud passes."),
    "full_brighter": ("brighter than the background, at full size", "Below 0 where it is darker."),
    "full_differs": ("difference in brightness, at full size", "From the background, either way."),
    "full_odd": ("unusual look, at full size", "The greater of unusual brightness and unusual colour."),
    "scouted": ("scout's score", "A quarter of it, kept between −1 and 1."),
    "hint": ("scout's score, enlarged", "A quarter of it, kept between −1 and 1."),
    "found": (
        "coarse score",
        "A quarter of it, kept between −1 and 1. It is 1 on an object that has stopped.",
    ),
    "guess": ("coarse score, enlarged", "Kept between −4 and 4. It is 4 on an object that has stopped."),
}


def cue_graph() -> Graph:
    """A new copy of the motion detector's `Graph`. Add planes, and pass it to `MotionDetector` as `planes`."""
    graph = Graph()
    _declare_memory(graph)
    _declare_light(graph)
    _declare_cues(graph)
    _declare_context(graph)
    _declare_decisions(graph)
    _declare_updates(graph)
    return graph


def _declare_memory(graph: Graph) -> None:
    # The training frames that one frame stands for; those that a stopped object is kept for; log-odds to add.
    for name in ("pace", "patience", "leniency"):
        graph.setting(name)
    graph.channel("grey", *GREY)
    graph.apply("halve", graph.channel("full_blue", *BLUE), "blue")
    graph.apply("halve", graph.channel("full_red", *RED), "red")
    graph.state("back_grey", FULL)
    for name in ("back_blue", "back_red", *HABITS.values(), "recent", "held_look", "stood", "hidden"):
        graph.state(name, HALF)
    for name in ("busy", "waited", "proven", "restless", "usual_patch", "highest", "lowest"):
        graph.state(name, QUARTER)
    for name in ("reach", "rim_gained", "rim_changed"):
        graph.state(name, EIGHTH)
    graph.state("last_lit", HALF, "lit")
    graph.state("last_motion", HALF, "motion")
    graph.state("last_gain", SCALAR, "gain")
    for name in ("started", "youth", "lost", "last_slow_gain", "recent_gain", "familiar", "upset"):
        graph.state(name, SCALAR)


def _declare_light(graph: Graph) -> None:
    """The gain from the background to the frame, and whether the two still show the same scene."""

    def mean(name: str, expression: str) -> str:
        return graph.apply("mean", graph.map(name, expression))

    now, back = (graph.apply("halve halve halve", name) for name in ("grey", "back_grey"))
    # One step of a robust fit a frame: cells that are busy, blown out or far from the last gain count little.
    miss = f"(({now} - last_gain * {back}) / (last_gain * {back} + 16) * 8 * started)"
    exposed = f"(0.01 if max({now}, {back}) > 240 else 1)"
    graph.map("trust", f"(1.01 - {graph.apply('halve', 'busy')}) / (1 + {miss} * {miss}) * {exposed}")
    gain = f"{mean('trusted_now', f'trust * ({now} + 1)')} / {mean('trusted_back', f'trust * ({back} + 1)')}"

    # Each cell votes on whether it stands out from its surroundings in the same way, so no object prevails.
    graph.map("alike", " * ".join(f"({name} - {graph.apply('avg avg', name)})" for name in (now, back)))
    votes, voters = mean("vote", "alike / (abs(alike) + 4)"), mean("voter", "abs(alike) / (abs(alike) + 4)")
    graph.map("likeness", f"({votes} + 0.005) / ({voters} + 0.005)")
    graph.map("restart", "(1 if lost > 50 else 0) if started > 0 else (1 if likeness < familiar else 0)")
    graph.map("gain", f"1 if restart > 0 else clip({gain}, 0.1, 10)")
    graph.map("slow_gain", "last_slow_gain if started > restart else gain")
    graph.map("per_gain", "(1 - restart) / gain")
    # A change of white balance adds colour in proportion to brightness.
    for colour in ("blue", "red"):
        now, back = (graph.apply("halve halve", name) for name in (colour, COLOURS[colour]))
        excess = mean(f"trusted_{colour}", f"trust * ({now} - {back} * gain)")
        graph.map(f"{colour}_cast", f"{excess} / trusted_now_mean * (1 - restart)")


def _declare_cues(graph: Graph) -> None:
    # The sky may stay as it was while the ground darkens, so any light between the last and the present will do.
    dimmest, brightest = (f"min(back_grey * {limit}(gain, slow_gain), 255)" for limit in ("min", "max"))
    graph.map("full_brighter", f"(grey - clip(grey, {dimmest}, {brightest})) * (per_gain / 32)")
    graph.apply("halve", "full_brighter", "brighter")
    graph.map("full_differs", "abs(full_brighter)")
    graph.apply("halve", "full_differs", "differs")
    graph.map("lit", "grey_halve / (gain * 128)")
    graph.map("ratio", "clip(brighter * 64 / (back_grey_halve + 16), -2, 2)")
    graph.map("sudden", _unlike("recent", "recent_gain", "abs(brighter)"))

    blue, red = (f"({colour} - {colour}_cast * grey_halve)" for colour in ("blue", "red"))
    graph.map("bluer", f"({blue} - back_blue * gain) * (per_gain / 8)")
    graph.map("redder", f"({red} - back_red * gain) * (per_gain / 8)")
    # A shadow scales the background's colour, so this is the part of the difference that none explains.
    shade = "((grey_halve + 8) / (back_grey_halve + 8))"
    unexplained = f"abs({blue} - back_blue * {shade}) + abs({red} - back_red * {shade})"
    graph.map("hue", f"({unexplained}) * (per_gain / 8)")
    graph.map("blueness", f"{blue} / (gain * 20)")
    graph.map("redness", f"{red} / (gain * 20)")

    # The paper's M, with weights that halve with age, so that it needs one frame of memory.
    # A stored background differs a little everywhere, as the frame before would not.
    graph.map("change", _unlike("last_lit", "last_gain", "max(abs(brighter) - 0.25, 0) * 0.8"))
    graph.map("motion", "0.5 * (last_motion + change) if started > 0 else 0.7 * change")

    # These two ignore light that changes smoothly across the picture.
    graph.map("texture", f"abs(brighter - {graph.apply('avg', 'brighter')}) * 4")
    # A shadow dims a pattern in proportion, which leaves `ratio` even.
    graph.map("unshaded", f"abs(ratio - {graph.apply('avg', 'ratio')}) * 4")
    for name in ("lit", "back_grey_halve"):
        graph.apply("max", name)
        graph.apply("min", name)
    graph.map("edges", "(lit_max - lit_min) * 2")
    graph.map("new_edges", "(edges - (back_grey_halve_max - back_grey_halve_min) / 64) * (1 - restart)")
    # Beyond anything in the background nearby, which a shaking camera or a swaying twig is not.
    beyond = "max(lit * 4 - back_grey_halve_max / 32, back_grey_halve_min / 32 - lit * 4)"
    graph.map("beyond", f"max({beyond}, 0) * (1 - restart)")

    # From 0 to 2, and 1 at about three times what is usual there.
    for name, cue, habit in (
        ("odd_grey", "differs", "usual_grey"),
        ("odd_hue", "hue", "usual_hue"),
        ("odd_motion", "motion", "usual_change"),
        ("odd_texture", "texture", "usual_texture"),
    ):
        graph.map(name, f"{cue} / ({cue} + 3 * {habit} + 0.1) * 2")
    graph.map("odd", "max(odd_grey, odd_hue)")
    usual, odd_hue = (graph.apply("double", name) for name in ("usual_grey", "odd_hue"))
    graph.map("full_odd", f"max(full_differs / (full_differs + 3 * {usual} + 0.1) * 2, {odd_hue})")


def _declare_context(graph: Graph) -> None:
    """Cues of whole patches, in which ripples and noise cancel, and of how far the background can be trusted."""
    brighter, lit = (graph.apply("halve", name) for name in ("brighter", "lit"))
    graph.map("patch", f"abs({graph.apply('avg', brighter)})")
    graph.map("odd_patch", "patch / (patch + 3 * usual_patch + 0.06) * 2")
    outside = f"clip(max({lit} - highest, lowest - {lit}) * 8, -2, 2)"
    graph.map("outside", f"{outside} if started > restart else odd_patch - 1")
    graph.map("stir", f"min({graph.apply('halve', 'motion')} * 2, 1)")
    graph.map("odd_stir", "stir / (stir + restless + 0.05) * 2")
    # From -1 for a ghost, whose outline is only in the background, to 1 for an object, which brings its own.
    graph.map("solid", "rim_gained / (rim_changed + 0.004)")
    graph.map("ghostly", "max(-solid, 0)")
    # The same everywhere: how much of the picture moves or differs, as when the camera shakes or a cloud passes.
    for name, cue in (("all_moving", "motion"), ("all_differing", "differs")):
        capped = graph.map(f"capped_{cue}", f"min({graph.apply('halve halve', cue)} * 4, 1)")
        graph.map(name, f"0 * reach + {graph.apply('mean', capped)}")


def _unlike(earlier: str, earlier_gain: str, at_first: str) -> str:
    """The change since an earlier plane, whether or not this pixel shared in the change of light."""
    least = f"min(abs(lit - {earlier}), abs(lit * (gain / max({earlier_gain}, 0.1)) - {earlier}))"
    # Before the first frame came the background, so that objects in view from the start are seen to arrive.
    return f"{least} * 4 if started > restart else {at_first}"


def _declare_decisions(graph: Graph) -> None:
    def around(planes: Iterable[str], *contexts: str) -> list[str]:
        return [graph.apply(context, plane) for plane in planes for context in contexts]

    wide = around(
        _BROAD, "halve", "halve avg", "halve max", "halve min", "halve halve avg", "halve halve halve avg"
    )
    wide += around(["ratio", "edges", "usual_grey"], "halve", "halve halve avg")
    wide += [
        "odd_patch",
        "outside",
        *around(["odd_patch", "outside", "odd_stir", "restless"], "avg", "halve avg"),
    ]
    wide += ["restless", "ghostly", "all_moving", "all_differing"]
    wide += around(["motion"], "halve", "halve halve avg")
    # Shadows lie under their objects.
    wide += around(around(["ratio", "new_edges"], "halve avg"), "above", "below")
    near = [*_BROAD, *_CLOSE, "usual_grey", *around(["differs", "odd"], "avg", "max", "min")]
    near += [*around(["hue", "new_edges", "beyond"], "avg"), *around(["hue", "ratio"], "max", "min")]
    graph.map("everywhere", "busy + 1")
    graph.decide("scout", "everywhere", "everywhere", wide)

    # Scores are log-odds, and the maps that later teams see are a quarter of them, clipped.
    graph.map("scouted", "clip(scout / 4, -1, 1)")
    graph.map("promising", f"{graph.apply('max', 'scouted')} + 0.6")
    graph.apply("double", "scouted", "hint")
    hints = ["hint", *around(["scouted"], "avg", "max", "min", "avg double", "halve avg", "halve max")]
    hints += around(["scouted"], "halve halve avg", "max max min min")
    hints += around(["scouted_avg", "scouted_halve_avg"], *NEIGHBOURS)
    graph.decide("coarse", "promising", graph.map("unpromising", "min(hint * 4, -2)"), [*hints, *near, *wide])

    _declare_holding(graph)
    graph.map("found", "bounded / 4")
    highest, lowest = around(["found"], "max", "min")
    graph.map("doubtful", f"min({highest} + 0.5, 0.6 - {lowest}) - 2 * hidden")
    graph.apply("double", "bounded", "guess")
    guesses = ["guess", *around(["found"], "avg", "max", "min", "avg avg")]
    guesses += around(["found"], "halve avg", "halve avg avg", "halve halve avg")
    guesses += around(["found_halve_avg"], *NEIGHBOURS)
    sharp = ["full_brighter", "full_differs", "full_odd", *around(["full_differs"], "avg")]
    graph.decide(
        "fine", "doubtful", "guess", [*guesses, *sharp, *near, *around(_BROAD, "halve avg"), "odd_patch"]
    )
    graph.map(VERDICT, "fine + leniency")


def _declare_holding(graph: Graph) -> None:
    """An object that stops loses the cues of motion, so a patch stays found while it looks as when it was found.

    `stood` counts the frames for which it has. While it does not, the count is kept as a small negative number,
    and runs down slowly, so that another object may pass in front.
    """
    # Objects arrive gradually. What a knock or a lamp brings at once must fade, like a new background's ghosts.
    busy = graph.apply("halve", "busy")
    graph.map("next_reach", f"{graph.apply('max', busy)} if started > 0 else 1")
    arrived = graph.apply("mean", graph.map("arrived", f"max({busy} - reach, 0)"))
    graph.map("next_upset", f"75 if {arrived} > 0.08 * max(pace, 1) else max(upset - pace, 0)")
    graph.map("settling", "0 if max(next_upset, youth - 0.1) > 0 else pace")

    look, count = "(differs + hue / 4)", "max(stood, -64 * stood)"
    same = f"abs({look} - held_look) < 0.2 * held_look - 0.03"
    waning = f"(0.1 * pace - {count}) * {1 / 64} if {count} > {SETTLING_FRAMES} else 0"
    graph.map("next_stood", f"min({count} + settling, {2 * SETTLING_FRAMES}) if {same} else ({waning})")
    anew = f"held_look if next_stood < 0 else ({look} if coarse > 0.8 else 0)"
    graph.map("next_held_look", f"held_look + 0.05 * ({look} - held_look) if next_stood > 0 else ({anew})")
    held = f"max({graph.apply('avg', 'next_stood')} - {SETTLING_FRAMES}, hidden) > 0"
    graph.map("bounded", f"4 if {held} else clip(coarse, -4, 4)")


def _declare_updates(graph: Graph) -> None:
    """What is learnt where nothing was found, or where something has stood for too long."""
    graph.map("next_started", "max(started, 1)")
    # The least likeness with which a first frame counts as the training scene. Training sets it.
    graph.map("next_familiar", "familiar")
    graph.map("next_lost", "(lost + pace) * (1 - restart) if likeness < 0.25 else 0")
    # After a restart, everything is learnt at a rate that falls with the frames seen.
    graph.map("next_youth", "1 if restart > 0 else youth / (1 + 0.25 * youth * pace)")
    graph.map("next_last_slow_gain", "slow_gain + (gain - slow_gain) * min(0.05 * pace, 1)")
    followed = "recent_gain + (gain - recent_gain) * min(0.2 * pace, 1)"
    graph.map("next_recent_gain", f"{followed} if started > restart else gain")
    graph.map("next_busy", f"1 if {graph.apply('halve', 'found_max')} > -0.2 else 0")
    graph.map("next_waited", "waited + pace if busy > 0 else waited * 0.9")
    _declare_ghosts(graph)
    # Leaves that were taken for objects would never be learnt. They are long busy, and stir as they always do,
    # in a place that varied even when nothing was found there. That tells them from a person who fidgets.
    usual = f"abs({graph.apply('avg', 'odd_stir')} - 0.9) < 0.25"
    varies = f"clip(5 * {graph.apply('halve avg', 'usual_grey')} - 1, 0, 1)"
    leafy = f"(clip(4 * restless - 0.6, 0, 1) if {usual} else 0) * clip(waited / 20 - 0.5, 0, 1) * {varies}"
    # While the light changes, its shadows come and go, and the background must keep up.
    graph.map("free_rate", "0.04 + min(abs(gain / slow_gain - 1), 0.1)")
    free = "free_rate * (1 - max(busy, next_busy))"
    rate = f"(0.2 if waited > patience else max({free}, 0.08 * {leafy}))"
    haste = "(next_youth * (1 - busy * (0.6 + 0.4 * proven)) if next_youth > 0.03 else 0)"
    graph.map("patch_learning", f"min(max({rate}, 0.5 * ghost) * pace + {haste}, 1)")
    graph.apply("double", "patch_learning", "learning")
    # Where training never saw behind an object, the stored background shows the object, until that is a ghost.
    graph.map("next_hidden", "0 if max(learning - 0.15 * min(pace, 4), restart) > 0 else hidden")
    followed = "recent + (lit - recent) * min((0.04 if found_max > 0 else 0.2) * pace, 1)"
    graph.map("next_recent", f"{followed} if started > restart else lit - brighter / 4")

    # Steps are limited, so that a background follows the median rather than the mean.
    graph.apply("double", "learning", "full_learning")
    for colour, step in (
        ("grey", "full_learning * clip((grey - min(back_grey * gain, 255)) * per_gain, -24, 24)"),
        ("blue", "learning * 8 * clip(bluer, -0.5, 0.5)"),
        ("red", "learning * 8 * clip(redder, -0.5, 0.5)"),
    ):
        graph.map(f"next_{COLOURS[colour]}", f"{colour} if restart > 0 else {COLOURS[colour]} + {step}")
    graph.map("habit_limit", "max(0.05 * pace, next_youth)")
    for cue, habit in (*HABITS.items(), ("patch", "usual_patch")):
        rate = "patch_learning" if cue == "patch" else "learning"
        step = f"(min({cue}, 2 * {habit} + 0.05) - {habit})"
        graph.map(f"next_{habit}", f"{habit} + min({rate}, habit_limit) * 0.4 * {step}")
    # The range of a patch's brightness widens at once, and narrows slowly.
    for name, outwards in (("highest", ">"), ("lowest", "<")):
        rate = f"min(patch_learning * (10 if lit_halve {outwards} {name} else 0.2 + ghost), 1)"
        graph.map(f"next_{name}", f"{name} + (lit_halve - {name}) * ({rate} if started > restart else 1)")
    # Unlike the habits, this learns under objects too, so leaves that were taken for one still become known.
    rate = "min(max(0.01 * pace, next_youth / 4), 1)"
    graph.map("next_restless", f"restless + (stir - restless) * {rate}")


def _declare_ghosts(graph: Graph) -> None:
    """A ghost is the place that an object has left, while the background still shows the object.

    Along the rim of what was found, an object adds edges to the background and a ghost takes them away. That
    evidence spreads from frame to frame, until it is pooled over the whole blob.
    """
    graph.map("rim_edges", "clip(new_edges, -0.5, 0.5) if min(found_max, -found_min) > 0 else 0")
    gained = graph.apply("halve halve", "rim_edges")
    for name, evidence in (("rim_gained", gained), ("rim_changed", f"abs({gained})")):
        spread = graph.apply("avg avg", name)
        graph.map(
            f"next_{name}", f"({spread} + ({evidence} - {spread}) * min(0.1 * pace, 0.5)) * (1 - restart)"
        )
    # A background that the frames have long agreed with is given up less readily.
    # One that they never agreed with yields to whatever stays.
    limit = "(2 if waited > 50 else -0.15) if abs(proven) < 0.15 else -0.15 - 0.4 * max(proven, 0)"
    lost = f"{graph.apply('double', 'solid')} < ({limit})"
    # A plain object that passes over a pattern also takes edges away, and shows no motion, but is soon gone.
    still = "motion_halve + max(25 * proven - waited, 0) < 0.1 + restless * max(-solid_double, 0)"
    graph.map("ghost", f"(next_busy if {still} else 0) if {lost} else 0")
    agreed = "proven + (1 - proven) * min(0.04 * pace, 1) * (1 - max(busy, next_busy))"
    graph.map("next_proven", f"0 if max(restart, ghost) > 0 else {agreed}")
