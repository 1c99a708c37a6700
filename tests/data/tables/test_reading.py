import logging
from datetime import date, datetime

import numpy as np
import pytest
from openpyxl import Workbook

from gpvision.data.tables import TableFormat, read_table
from gpvision.errors import InputError

CLEAN = "name,size,kind\nash,1.5,Tree\nfern,1200,herb\noak,-3,Tree\n"


@pytest.fixture
def read(tmp_path):
    def read(content, columns=(), name="table.csv", **form):
        path = tmp_path / name
        if isinstance(content, list):
            book, path = Workbook(), path.with_suffix(".xlsx")
            for row in content:
                book.active.append(row)
            book.active = book.create_sheet("chart")
            book.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, columns, TableFormat.parse(form))

    return read


@pytest.mark.parametrize("columns", [(), ("name", "size")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "sep=;\nname;size;kind\nash;1,5;Tree\nfern;1.200;herb\noak;−3;Tree\n",
        'name,size,kind\nash,1.5,Tree\nfern,"1,200",herb\noak,-3,Tree',
        "Plants, by size\n\n" + CLEAN + "\nLegend\nsize: in metres\n",
        CLEAN + "Total,1198.5,\nSource: a garden\n",
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        " NAME , Size ,kind\n ash , 1.5 ,Tree \nfern,1200,herb\noak,-3, TREE\n",
        [
            ["Plants"],
            [],
            [None, "name", "size", "kind"],
            [None, "ash", 1.5, "Tree"],
            [None, "fern", "1200", "herb"],
            [None, "oak", -3, "tree"],
            [],
            ["Notes:"],
        ],
    ],
)
def test_a_saved_file_gives_the_clean_files_result(read, content, columns):
    table = read(content, columns)
    assert list(table.words("name")) == ["ash", "fern", "oak"]
    assert list(table.numbers("size")) == [1.5, 1200, -3]
    assert list(table.words("kind")) == ["Tree", "herb", "Tree"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("name,size\n", "no rows below the header in row 1"),
        ("name,sise\nash,1\n", "row 1: unknown column 'size'; did you mean 'sise'"),
        ("size,Size\n1,2\n", "2 columns are named 'size'"),
        ("Title\n\nname,size\nash,1\noak,tall\n", "row 5, column 'size': 'tall' is not a number"),
        ("name,size\nash,1\noak\nelm,2\n", "row 3, column 'size': there is no value"),
        ("name,size\nash,1\noak,\n", "row 3, column 'size': there is no value"),
        ("name,size\nash,1\noak,1,5\n", "row 3: '5' is beyond the last column"),
        ('name,size\n"ash,1\noak,2\n', "row 2: .*quotation mark"),
        ("name;size\nash;1,500\n", "'1,500' may be 1500 or 1.5"),
        ("name;size\nash;1.500\n", "'1.500' may be 1.5 or 1500"),
        ('name,size\nash,"2,5"\noak,1.500\n', "'1.500' may be"),
        ("name,size\nash,1_0\n", "is not a number"),
        ("name,size\nash,inf\n", "is not a number"),
        ("name,size\nfrêne,1\n".encode("cp1252"), "not text in utf-8.*`encoding`"),
        ([["name", "size"], ["ash", "#DIV/0!"]], "row 2, column 'size': '#DIV/0!' is not a number"),
        ([["name", "size"], ["ash", True]], "is not a number"),
        ([["notes"]], "set `sheet`"),
    ],
)
def test_a_mistake_is_named_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, ["size"]).numbers("size")


@pytest.mark.parametrize(("name", "message"), [("a.xlsx", "as an .xlsx workbook"), ("a.xls", "save it as")])
def test_a_file_that_is_no_readable_workbook(read, name, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, name=name)


def test_a_sheet_is_chosen_by_name(read):
    assert read([["id"], [7.0]], sheet="Sheet").words("id")[0] == "7"
    with pytest.raises(InputError, match="unknown sheet 'Chart'; did you mean 'chart'"):
        read([["id"], [7]], sheet="Chart")


def test_a_far_cell_counts_only_if_it_has_a_value(tmp_path):
    book = Workbook()
    book.active.append([3, 1])
    book.active["XFD5000"].number_format = "0%"
    book.save(tmp_path / "styled.xlsx")
    assert read_table(tmp_path / "styled.xlsx").cells.shape == (1, 2)
    book.active["XFD5000"] = "oops"
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(InputError, match="5,000 rows of 16,384 are more than"):
        read_table(tmp_path / "stray.xlsx")


def test_settings_settle_what_is_ambiguous(read):
    assert read("a;b\n1,500;x\n", decimal="comma").numbers("a")[0] == 1.5
    assert read("a;b\n1,500;x\n", decimal="point").numbers("a")[0] == 1500
    assert read("a\nfrêne\n".encode("utf-16"), encoding="utf-16").words("a")[0] == "frêne"


def test_missing_value_codes_are_gaps(read):
    table = read("a;b\n9999,0;x\n-;x\n;x\nNA;x\n2,5;x\n", missing=[9999, "-"])
    np.testing.assert_equal(table.numbers("a", gaps=True), [np.nan] * 4 + [2.5])
    assert list(table.holds("a", [9999])) == [True, False, False, False, False]


def test_rows_around_the_table_are_reported(read, caplog):
    with caplog.at_level(logging.INFO, "gpvision"):
        table = read("Title\n" + CLEAN + "\nA note\n")
    assert table.skipped == 2
    assert "rows 2 to 5, and left out 2" in caplog.text


def test_a_last_day_without_readings_is_no_legend(read):
    assert len(read("day,a,b\n2024-01-01,1,2\n\n2024-01-02,,\n")) == 2


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", ["x1", "x2", "x3", "class"]),
        (
            "@relation r\n@attribute a real [0, 9]\n@attribute b real\n@attribute 'c d' real\n"
            "@attribute Kind{p, q}\n@inputs a, b\n@outputs Kind\n@data\n",
            ["a", "b", "c d", "Kind"],
        ),
    ],
)
def test_keel(read, header, columns):
    table = read(header + "1, 2, 3, p\n4, 0, 0.5, q\n", name="table.dat")
    assert table.columns == columns
    assert table.matrix(columns[:3]).tolist() == [[1, 2, 3], [4, 0, 0.5]]


def test_numbers_are_a_header_only_where_they_rise_evenly(read):
    assert read("400,410,420,kind\n1,5,2,p\n").columns == ["400", "410", "420", "kind"]
    with pytest.raises(InputError, match="row 1, column 'x1'"):
        read("about 4,1,7,p\n1,5,2,p\n").numbers("x1")


@pytest.mark.parametrize(
    ("cells", "form"),
    [
        (["01/02/2024", "25/02/2024"], {}),
        (["2/1/24", "2/25/24"], {}),
        (["2024-02-01T07:00:00", "20240225"], {}),
        (["1 Feb 2024", "25.02.2024"], {"day_first": True}),
        ([datetime(2024, 2, 1), datetime(2024, 2, 25)], {}),
    ],
)
def test_dates(read, cells, form):
    table = read([["n", "day"], *([1, cell] for cell in cells)], **form)
    assert table.dates(table.date_column()).tolist() == [date(2024, 2, 1), date(2024, 2, 25)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/02/2024"], "row 2.*may be 2024-02-01 or 2024-01-02.*day_first"),
        (["25/02/2024", "02/26/2024"], "row 3.*is not a date like the others"),
        (["2024-02-30"], "is not a date"),
        (["March"], "is not a date"),
        ([datetime(2024, 12, 2), "13/02/2024"], "may have swapped"),
    ],
)
def test_unclear_dates_are_refused(read, cells, message):
    with pytest.raises(InputError, match=message):
        read([["day"], *([cell] for cell in cells)], ["day"]).dates("day")


@pytest.mark.parametrize(("name", "shape"), [("banana.dat", (5300, 2)), ("elec.csv", (45312, 6))])
def test_real_tables(real_data, name, shape):
    table = read_table(real_data(f"tabular/{name}"))
    assert table.matrix(table.columns[:-1]).shape == shape
    assert len(set(table.words("class"))) == 2


def test_a_header_that_leaves_a_column_unnamed_is_no_title(tmp_path):
    (tmp_path / "table.csv").write_text("class,width,,mass\n1,5.5,0,7\n0,2.5,1,3\n1,3.5,2,4\n")
    assert read_table(tmp_path / "table.csv").columns == ["class", "width", "column 3", "mass"]
