import numpy as np
import pytest

from gpvision.errors import InputError
from gpvision.plugins.rainfall.station import Layout, read_reports

HEADER = "heading,Date,RR,damp\n"


def reports(folder, *contents):
    for number, content in enumerate(contents):
        (folder / f"{number}.csv").write_text(HEADER + content)
    return read_reports([folder], Layout())


def test_codes_gaps_and_overlapping_files(tmp_path):
    (tmp_path / "~$open.xlsx").write_text("a lock")
    later, earlier = (
        "N,2024-01-04,2.5,70\nN,2024-01-05,9999,71\n",
        "S,2024-01-01,8888,8888\nN,2024-01-04,2.5,70\n",
    )
    days = reports(tmp_path, later, earlier)
    assert list(days) == ["RR", "damp"]
    np.testing.assert_equal(days.RR.to_numpy(), [0, np.nan, np.nan, 2.5, np.nan])
    np.testing.assert_equal(days.damp.to_numpy(), [np.nan, np.nan, np.nan, 70, 71])


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (
            ["N,2024-01-01,0,70\n", "N,2024-01-01,3,70\n"],
            r"1\.csv, row 2: 2024-01-01 has other readings in .*0\.csv",
        ),
        (["N,2024-01-01,-99,70\n"], "row 2, column 'RR': -99 is no day's rain"),
        (["N,2024-01-01,0,70\nN,2924-01-02,0,70\n"], "years apart"),
        (["N,Monday,0,70\n"], "no cell is a date"),
        ([], "there is no .csv"),
    ],
)
def test_bad_reports_are_refused(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        reports(tmp_path, *contents)


def test_real_exports(real_data):
    year = read_reports([real_data("weather/batam/2017")], Layout())
    saved = read_reports([real_data("weather/laporan_iklim_harian.csv")], Layout())
    assert len(year) == 365
    assert list(year) == list(saved) == ["RR", "Tn", "Tx", "Tavg", "RH_avg", "ss", "ff_x", "ddd_x", "ff_avg"]
    assert year.RR["2017-04-02"] == 14.5
