import numpy as np
import pytest

from gpvision.errors import InputError
from gpvision.harness.folds import grouped_folds, held_out, joined_groups


def test_groups_chain_through_either_key():
    groups = joined_groups(["a", "a", "b", "b", "c"], [1, 2, 2, 3, 4])
    assert len(set(groups[:4])) == 1
    assert groups[4] != groups[0]


def test_each_sample_is_tested_once_and_no_group_straddles():
    groups = np.arange(120) // 3
    labels = groups % 4 == 0
    folds = grouped_folds(labels, groups, 5, seed=1)
    assert (np.sum(folds, axis=0) == 1).all()
    for tested in folds:
        assert not set(groups[tested]) & set(groups[~tested])
        assert 0 < labels[tested].mean() < 0.5
    assert not np.array_equal(folds, grouped_folds(labels, groups, 5, seed=2))


def test_too_few_groups_get_a_message(caplog):
    labels = np.array(["a"] * 9 + ["b"] * 3)
    with pytest.raises(InputError, match="lower `folds`"):
        grouped_folds(labels, np.arange(12) // 3, 5, 0)
    with pytest.raises(InputError, match="class 'b' has too few"):
        grouped_folds(labels, np.minimum(np.arange(12), 9), 5, 0)
    assert held_out(labels, np.arange(12) // 3, 0) is None
    assert "no score" in caplog.text
