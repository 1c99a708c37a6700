"""A MATLAB file with one array of height × width × frames, as UCSD's background subtraction set has."""

from pathlib import Path

from gpvision.data.clip import Clip
from gpvision.data.labels.core import Labels
from gpvision.data.labels.files import require_size
from gpvision.data.labels.numbering import Numbering
from gpvision.errors import InputError


def read_matlab(path: Path, clip: Clip) -> Labels:
    """The masks belong to the clip's first frames, and all that is not 0 is an object."""
    from scipy.io import loadmat

    try:
        variables = loadmat(path).values()
    except Exception as error:  # A damaged file fails in zlib, NumPy or any of SciPy's readers.
        raise InputError(f"{path}: cannot be read ({error}); save it in MATLAB with -v7") from None
    stacks = [each for each in variables if getattr(each, "ndim", 0) == 3 and each.dtype.kind in "buif"]
    if len(stacks) != 1:
        raise InputError(f"{path}: has {len(stacks)} arrays of height × width × frames; save exactly one")
    require_size(stacks[0].shape[:2], clip.shape, path)
    numbering, masks = Numbering(clip, path), (stacks[0] != 0).transpose(2, 0, 1)
    return Labels.from_masks({numbering.at_position(at): mask for at, mask in enumerate(masks, start=1)})
