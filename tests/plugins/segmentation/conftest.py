import pytest

from gpvision import Segmenter
from gpvision.plugins.segmentation.generated import dish

QUICK = {"stages": 2, "filter_population": 16, "filter_generations": 1, "team_size": 2, "generations": 4}


@pytest.fixture(scope="session")
def model():
    pictures, masks = zip(*(dish(seed, 96) for seed in range(3)), strict=True)
    return Segmenter(**QUICK).fit(pictures, masks, ["cell", "fibre"])
