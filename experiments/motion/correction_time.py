"""Time `gpvision label` from a finished frame to a new detector's outlines on the next one.

python experiments/motion/correction_time.py $GPVISION_DATA/motion/highway
"""

import sys
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

import requests

from gpvision.data.labels import MOVING
from gpvision.labelling.command import serving
from gpvision.labelling.marks import outline_of
from gpvision.vision.footage import open_footage

FRAMES, POLL_SECONDS = 10, 0.3


def main(source: str) -> None:
    truth, started = open_footage(source).labelled, time.perf_counter()
    with (
        TemporaryDirectory() as labels,
        serving(source, labels=labels) as page,
        requests.Session() as session,
    ):
        session.trust_env, session.headers["Origin"] = False, page.url.rsplit("/", 2)[0]

        def state_when(holds: Callable[[Any], object]) -> Any:
            while not holds(state := session.get(f"{page.url}state").json()):
                time.sleep(POLL_SECONDS)
            return state

        session.get(f"{page.url}views/{state_when(lambda state: state['offered'])['offered'][0]}")
        print(f"the first frame is drawn after {time.perf_counter() - started:.1f} s")
        print("frames  new detector  score  saved model")
        for count in range(1, FRAMES + 1):
            offered = state_when(lambda state: not state["doing"])["offered"]
            number, following = [each for each in offered if each in truth.numbers][:2]
            lines, started = outline_of(truth.mask(number) == MOVING), time.perf_counter()
            paints = [{"label": "object", "tool": "outline", "lines": lines}] if lines else []
            session.post(f"{page.url}edits", json=[{"number": number, "paints": paints, "finish": True}])
            state_when(lambda state: state["learnt"] or not state["doing"])
            session.get(f"{page.url}views/{following}")
            shown = time.perf_counter() - started
            state_when(lambda state: state["doing"] in ("Training the full model", ""))
            scored = time.perf_counter() - started
            state_when(lambda state: not state["doing"])
            print(f"{count:6}  {shown:10.1f} s  {scored:4.1f} s  {time.perf_counter() - started:8.1f} s")


if __name__ == "__main__":
    main(sys.argv[1])
