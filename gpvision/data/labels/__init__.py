"""Which pixels of which frames show an object, from any of the usual label formats. See docs/labels.md."""

from gpvision.data.labels.core import IGNORED, MOVING, STATIC, Labels
from gpvision.data.labels.formats import read_labels
from gpvision.data.labels.numbering import frame_file_name

__all__ = ["IGNORED", "MOVING", "STATIC", "Labels", "frame_file_name", "read_labels"]
