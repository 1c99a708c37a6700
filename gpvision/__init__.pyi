from .analysis.comparing import compare as compare
from .analysis.reproducing import tables as tables
from .demonstration import demo as demo
from .errors import InputError as InputError
from .explore.commands import explorer as explorer
from .explore.commands import export as export
from .gp.estimators import GPClassifier as GPClassifier
from .gp.estimators import GPRegressor as GPRegressor
from .harness.bench import bench as bench
from .harness.commands import apply as apply
from .harness.commands import evaluate as evaluate
from .harness.commands import train as train
from .harness.contracts import Dataset as Dataset
from .harness.contracts import Method as Method
from .harness.contracts import Task as Task
from .harness.models import front as front
from .harness.models import load as load
from .harness.models import save as save
from .harness.registry import register as register
from .harness.run.runner import run as run
from .harness.sources.downloads import data_sets as data_sets
from .harness.sources.downloads import download as download
from .harness.store.reading import Run as Run
from .plugins.motion.best import MotionDetector as MotionDetector
from .plugins.motion.commands.frames import frames as frames
from .plugins.motion.commands.scan import scan as scan
from .plugins.pictures.best import ImageClassifier as ImageClassifier
from .plugins.segmentation.best import Segmenter as Segmenter
from .vision.detections import Detections as Detections
from .vision.filters.primitives import register_filter as register_filter
from .vision.pixels.stills import PixelClassifier as PixelClassifier
from .vision.pixels.stills import PixelTask as PixelTask
from .vision.planes.graph import Graph as Graph

__version__: str
DEFAULT_TASK: str
