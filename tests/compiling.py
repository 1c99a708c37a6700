"""Compile exported C, strictly, and load it."""

import ctypes
import shutil
import subprocess
import tempfile
from pathlib import Path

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
