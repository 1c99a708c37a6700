import pytest

from gpvision.data.tables import read_table
from gpvision.errors import InputError
from gpvision.plugins.ranking.criteria import Criteria

DOCUMENT = {
    "terms": {"high": [0.5, 0.75, 1]},
    "criteria": {
        "age": {
            "weight": "high",
            "convert": {
                "under 21": 1,
                "21 to 30": "High",
                "over 30 to under 40": [0, 0, 3],
                "40+": 2,
                "?": 0,
            },
        },
        "fee": {"weight": 0.25, "kind": "cost"},
    },
}


def values(tmp_path, rows, **changes):
    (tmp_path / "t.csv").write_text("name,age,fee\n" + rows)
    return Criteria.parse(DOCUMENT | changes).values(read_table(tmp_path / "t.csv"))


def test_ranges_words_and_fuzzy_numbers_convert(tmp_path):
    converted = values(tmp_path, "a,20.9,1\nb,21,1\nc,30,1\nd,30.5,1\ne,40,1\nf, ? ,1\n")
    assert converted[:, 0] == pytest.approx([1, 0.75, 0.75, 1, 2, 0])
    assert Criteria.parse(DOCUMENT).weights == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    ("rows", "changes", "message"),
    [
        ("a,20,1\nb,old,1\n", {}, "row 3, column 'age': 'old' is not in the conversion table"),
        ("a,20,1\nb,,1\n", {}, "row 3, column 'age': there is no value"),
        ("a,20,0\n", {}, "row 2, column 'fee': a cost must be above 0"),
        ("a,20,1\nb,20,1\n A ,25,2\n", {}, "row 4: a duplicate of row 2, with name 'a'"),
        ("a,20,1\nb,20,2\n", {"id": ["age"]}, "row 3: a duplicate of row 2"),
    ],
)
def test_a_bad_row_is_refused_by_number(tmp_path, rows, changes, message):
    with pytest.raises(InputError, match=message):
        values(tmp_path, rows, **changes)


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        ({"weight": -1}, "negative"),
        ({"weight": 0}, "every weight is 0"),
        ({"weight": "hihg"}, "did you mean 'high'"),
        ({"weight": None}, r"criteria\.age\.weight: expected a number"),
        ({"weight": [3, 2, 1]}, "rising corners"),
        ({"weight": 1, "convert": {"18-25": 1, "25-30": 2}}, "'18-25' and '25-30' overlap"),
        ({"weight": 1, "convert": {"9 to 1": 1}}, "from its least value"),
        ({"weight": 1, "convert": {"Old": 1, "old": 2}}, "2 entries are named 'old'"),
        ({"weight": 1, "kind": "cost", "convert": {"old": 0}}, r"convert\.old: a cost must be above 0"),
    ],
)
def test_a_bad_criterion_is_named(criterion, message):
    with pytest.raises(InputError, match=message):
        Criteria.parse(DOCUMENT | {"criteria": {"age": criterion}})
