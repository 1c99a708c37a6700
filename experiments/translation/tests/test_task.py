import pandas as pd
import pytest

import gpvision

ENGLISH = ["A big house.", "Don't go!", "My big bag.", "They have gone."]
INDONESIAN = ["Rumah besar.", "Jangan pergi!", "Tas besarku.", "Mereka sudah pergi."]


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "eng.txt").write_text("\n".join(ENGLISH) + "\n\n", "utf-8-sig", newline="\r\n")
    (tmp_path / "ind.txt").write_text("\n".join(INDONESIAN), "utf-8")
    return tmp_path / "eng.txt", tmp_path / "ind.txt"


def test_a_run_finds_the_task_both_datasets_and_both_methods(tmp_path, index, texts):
    pd.DataFrame({"English": ENGLISH, "Indonesian": INDONESIAN}).to_csv(tmp_path / "pairs.csv", index=False)
    datasets = {
        "files": {"english": texts[0], "indonesian": texts[1], "dictionary": index},
        "table": {"kind": "table", "path": tmp_path / "pairs.csv", "dictionary": index},
    }
    config = {"task": "translation", "datasets": datasets, "methods": {"paper": {}, "word-for-word": {}}}
    run = gpvision.run(config, tmp_path / "run")
    chrf = run.metrics.query("split == 'test'").pivot(index="dataset", columns="method", values="value")
    assert list(chrf.paper) == [1, 1]
    assert chrf["word-for-word"].files == chrf["word-for-word"].table < 0.5
    assert set(run.table("translations").english) == set(ENGLISH[2:])


def test_train_apply_and_evaluate(tmp_path, index, texts):
    gpvision.train(index, tmp_path / "model.gpv", task="translation")
    gpvision.apply(tmp_path / "model.gpv", texts[0], csv=tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv").translation) == INDONESIAN
    assert gpvision.evaluate(tmp_path / "model.gpv", *texts) == {"chrf": 1}
    assert gpvision.train([index, *texts], tmp_path / "model.gpv", task="translation").held_out == {"chrf": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\nb", "has 4 lines and .* has 2"),
        (b"a\n\nc\nd", "line 2: it is empty"),
        (b"\xe9", "not text in UTF-8"),
    ],
)
def test_texts_that_do_not_match_are_refused(tmp_path, index, texts, content, message):
    texts[1].write_bytes(content)
    with pytest.raises(gpvision.InputError, match=message):
        gpvision.train([index, *texts], tmp_path / "model.gpv", task="translation")
