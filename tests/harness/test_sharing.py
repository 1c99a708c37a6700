import pickle
import tempfile

import numpy as np

from gpvision.harness.run.sharing import Memo, sharing_folder


def never():
    raise AssertionError("it was computed again")


def test_a_second_holder_gets_the_value_and_the_memos_within_it(tmp_path):
    arrays = [np.arange(5, dtype=np.uint8), np.asfortranarray(np.eye(3, 4)), np.zeros(0), np.arange(9)[::2]]
    _, inner = Memo(tmp_path).get("data", lambda: (arrays, Memo()))
    inner.get(("cutouts", 20), lambda: 7)
    found, inner = Memo(tmp_path).get("data", never)
    np.testing.assert_equal(found, arrays)
    assert all(type(each) is np.ndarray and each.flags.aligned and each.flags.writeable for each in found)
    assert inner.get(("cutouts", 20), never) == 7
    found[0][0] = 99
    assert Memo(tmp_path).get("data", never)[0][0][0] == 0


def test_what_cannot_be_pickled_stays_with_its_process(tmp_path):
    assert Memo(tmp_path).get("code", lambda: lambda: 1)() == 1
    assert Memo(tmp_path).get("code", lambda: 2) == 2


def test_a_memo_outside_any_shared_value_shares_nothing():
    memo = Memo()
    assert memo.get(1, lambda: "a") == memo.get(1, never) == "a"
    assert pickle.loads(pickle.dumps(memo)).get(1, lambda: "b") == "b"


def test_an_abandoned_folder_is_removed_and_a_live_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "gpvision-shared-killed").mkdir()
    (tmp_path / "gpvision-shared-killed/owner").touch()
    with sharing_folder() as first, sharing_folder() as second:
        assert set(tmp_path.iterdir()) == {first, second}
    assert not any(tmp_path.iterdir())
