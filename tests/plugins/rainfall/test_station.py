import numpy as np
import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.plugins.rainfall.station import Layout, read_reports
from gpvision.plugins.rainfall.task import made_up_reports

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
        (["N,2024-01-01,999.9,70\n"], "999.9 is no day's rain"),
        (["N,2024-01-01,0,70\nN,2924-01-02,0,70\n"], "years apart"),
        (["N,Monday,0,70\n"], "no cell is a date"),
        ([], "there is no .csv"),
    ],
)
def test_bad_reports_are_refused(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        reports(tmp_path, *contents)


@pytest.mark.parametrize(
    ("column", "reading"),
    [
        *(("humidity", value) for value in (-999, -99.9, -1, 150, 999, 32767)),
        *(("temperature", value) for value in (-9999, -99, 99.9, 275, 1e20, -777)),
    ],
)
@pytest.mark.parametrize("every", [3, 200])
def test_an_impossible_reading_is_a_gap(tmp_path, caplog, column, reading, every):
    clean = made_up_reports(200)
    wrong = np.arange(200) % every == 2
    clean.assign(**{column: clean[column].mask(wrong, reading)}).to_csv(tmp_path / "reports.csv")
    expected = clean.assign(**{column: clean[column].mask(wrong)})
    np.testing.assert_equal(read_reports([tmp_path], Layout()).to_numpy(), expected.to_numpy())
    assert f"row 4: {column} cannot be {reading:g}" in caplog.text


def test_rare_weather_is_no_gap(tmp_path):
    rng, clean = np.random.default_rng(0), made_up_reports(400)
    clean["pressure"] = np.r_[999, 965, rng.normal(1012, 7, 398)].round()
    clean["snow"] = np.r_[rng.exponential(8, 20), np.zeros(380)].round()
    clean["gauge"] = (rng.gamma(0.3, 20, 400)).round(1)
    clean["humidity_change"] = clean.humidity.diff()
    clean.loc["2020-02-01", ["humidity", "wind", "temperature"]] = 99, 26, 17
    clean.to_csv(tmp_path / "reports.csv")
    np.testing.assert_allclose(read_reports([tmp_path], Layout()), clean)


@pytest.mark.parametrize(("column", "reading"), [("humidity", -999), ("temperature", 275)])
def test_one_days_impossible_reading_changes_no_forecast(tmp_path, column, reading):
    def forecast(value):
        days[-1:].assign(**{column: value}).to_csv(tmp_path / "today.csv")
        gpvision.apply(tmp_path / "m.gpv", tmp_path / "today.csv", csv=tmp_path / f"{value}.csv")
        return (tmp_path / f"{value}.csv").read_text()

    (days := made_up_reports(200)).to_csv(tmp_path / "days.csv")
    gpvision.train(tmp_path / "days.csv", tmp_path / "m.gpv", task="rainfall", method="logistic")
    assert forecast(reading) == forecast(np.nan) != forecast(days[column].max())


def test_row_numbers_and_ids_are_no_readings(tmp_path):
    made_up_reports(60).reset_index().assign(No=range(1, 61), station_id=96087).to_csv(tmp_path / "days.csv")
    assert list(read_reports([tmp_path], Layout())) == ["RR", "humidity", "temperature", "wind"]


def test_real_exports(real_data):
    year = read_reports([real_data("weather/batam/2017")], Layout())
    saved = read_reports([real_data("weather/laporan_iklim_harian.csv")], Layout())
    assert len(year) == 365
    assert list(year) == list(saved) == ["RR", "Tn", "Tx", "Tavg", "RH_avg", "ss", "ff_x", "ddd_x", "ff_avg"]
    assert year.RR["2017-04-02"] == 14.5
