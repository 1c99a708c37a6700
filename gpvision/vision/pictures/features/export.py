"""A picture classifier's whole path, as Python or C."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpvision.data.levels import Levels
from gpvision.errors import InputError
from gpvision.gp.export.c import string as c_string
from gpvision.learn.ridge import LinearClassifier
from gpvision.vision.pictures.canvas import KEPT_PIXELS
from gpvision.vision.pictures.features import descriptors, kernels
from gpvision.vision.pictures.features.extractor import Extractor
from gpvision.vision.pictures.features.scaling import SOFTNESS, Scaling
from gpvision.vision.planes.export import c, python
from gpvision.vision.planes.export.pipeline import Pipeline, variable


def source(
    target: str,
    extractor: Extractor,
    scalings: Sequence[Scaling],
    linear: LinearClassifier,
    shape: tuple[int, int],
    labels: Sequence[Any],
    levels: Levels | None,
) -> str:
    """`target` is "python" or "c", and `shape` the size at which the programs work."""
    in_use = {block.descriptor for block in extractor.blocks}
    if foreign := in_use - descriptors.BUILT_IN.keys():
        raise InputError(
            f"the descriptor {min(foreign)!r} is your own Python, which cannot be exported; "
            "train with only built-in ones under `descriptors`"
        )
    first, *others = extractor.planes
    pipeline = Pipeline(extractor.graph, first, shape, levels=levels, more_outputs=tuple(others))
    blocks, start = [], 0
    for block, plane, scaling in zip(extractor.blocks, extractor.planes, scalings, strict=True):
        sides = extractor.graph[plane].shape(shape)
        places = {
            "box": block.box(sides),
            "grid": block.grid(sides),
            "start": start,
            "length": len(scaling.mean),
        }
        blocks.append({"descriptor": block.descriptor, "plane": variable(plane), **places})
        start += len(scaling.mean)
    # Each block's share of the whole is folded into the weights.
    shares = np.repeat(extractor.shares, [len(each.mean) for each in scalings])
    tables = {
        "MEAN": np.concatenate([each.mean for each in scalings]),
        "SCALE": np.concatenate([each.scale for each in scalings]),
        "WEIGHTS": linear.weights * np.sqrt(shares)[:, None],
        "BIAS": linear.bias,
    }
    constants = {"SOFTNESS": SOFTNESS, "LEAD": float(kernels.LEAD), "KEPT_PIXELS": KEPT_PIXELS}
    constants |= {name: getattr(descriptors, name) for name in ("FAINTEST", "REGION_SHARE", "BANDS")}
    emitter, suffix = (c, "c") if target == "c" else (python, "py")
    return emitter.source(
        pipeline,
        f"pictures/features/classifier.{suffix}.jinja",
        programs=list(map(str, extractor.programs)),
        blocks=blocks,
        descriptors=in_use,
        constants=constants,
        tables={name: emitter.table_lines(values) for name, values in tables.items()},
        labels=[c_string(str(each)) if target == "c" else _python_literal(each) for each in labels],
    )


def _python_literal(label: Any) -> str:
    is_plain = label is None or type(label) in (int, bool) or (type(label) is float and np.isfinite(label))
    return ascii(label if is_plain else str(label))
