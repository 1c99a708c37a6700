"""Compile exported C, strictly, and load it."""

import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

# Random trees compare a value with itself, as evolved ones do.
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wno-tautological-compare", "-O1"]


def compiled(source, *flags):
    compiler = shutil.which("cc") or pytest.skip("needs a C compiler, `cc`, on PATH")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = Path(folder) / "exported.so"
        command = [compiler, *STRICT, *flags, "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-lm"]
        result = subprocess.run(command, input=source, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return ctypes.CDLL(str(library))


def pointer(array):
    assert array.flags.c_contiguous
    return array.ctypes.data_as(ctypes.c_void_p)


def c_masks(path, frames, fps=None, flags=("-O0",)):
    """What an exported detector answers. Optimising one takes seconds."""
    library, (height, width) = compiled(path.read_text(), "-DDETECTOR_MAIN", *flags), frames[0].shape[:2]
    library.detector_bytes.restype = ctypes.c_size_t
    memory, masks = np.full(library.detector_bytes(width, height), 7, np.uint8), []
    assert library.detector_bytes(0, height) == 0
    library.detector_start(pointer(memory), width, height)
    if fps:
        library.detector_set_fps(pointer(memory), ctypes.c_double(fps))
    for frame in frames:
        masks.append(np.empty((height, width), np.uint8))
        library.detector_apply(pointer(memory), pointer(frame), pointer(masks[-1]))
    return masks
