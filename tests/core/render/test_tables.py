import pytest


@pytest.mark.parametrize(
    ("rows", "headers", "wanted"),
    [
        ("<tr><th>a<th>b<tr><td>1<td>2", ["a", "b"], [["1", "2"]]),
        ("<tr><td><b>a</b><td><b>b</b><tr><td>1<td>2", ["a", "b"], [["1", "2"]]),
        ("<tr><th>a<td>1<tr><th>b<td>2", [], [["a", "1"], ["b", "2"]]),
        ("<tr><td>a<td>1<tr><td>b<td>2<tr><td>c", [], [["a", "1"], ["b", "2"], ["c", ""]]),
        (
            "<thead><tr><th rowspan=2>a<th colspan=2>b<tr><th>c<th>d"
            "<tbody><tr><td rowspan=0>1<td colspan=2>2<tr><td>3<td>4",
            ["a", "b / c", "b / d"],
            [["1", "2", "2"], ["1", "3", "4"]],
        ),
        ("<tr><th colspan=1000>a<tr><td rowspan=999>1<td colspan=x>2", ["a", "a"], [["1", "2"]]),
        ("<tr><th>a<tr><td>1<tr><td>2", ["a"], [["1"], ["2"]]),
    ],
)
def test_spans_are_resolved(read, rows, headers, wanted):
    html = f"<table>{rows}</table>"
    assert read(html)["tables"] == [{"caption": None, "headers": headers, "rows": wanted, "source": [0, len(html)]}]


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td>a<td>b</table>",
        "<table><tr><td>a<tr><td>b</table>",
        "<table role=presentation><tr><th>a<th>b<tr><td>1<td>2</table>",
        f"<table><tr><td>Menu<td>{'An article. ' * 60}<tr><td>c<td>d</table>",
        f"<table><tr><th colspan=2>Mill<tr><td>Menu<td><h1>Rye</h1>{'<p>An article. ' * 60}</table>",
        "<table><tr><td>a<td><table><tr><td>b</table><tr><td>c<td>d</table>",
        "<table><tr>" + "<th>a" * 300 + "<tr><td>b" * 300 + "</table>",
    ],
)
def test_a_layout_table_is_read_as_blocks(read, html):
    page = read(html)
    assert page["tables"] == []
    assert "|" not in page["markdown"]


HEAD = "<tr><th>Grain<th>Sacks"
BODY = "<tr><td>Rye<td>12<tr><td>Oats<td>7"
ROLES = "<div role=row><div><span role={0}>{1}</span></div><span role={0}>{2}</span></div>"


@pytest.mark.parametrize(
    "html",
    [
        f"<table><tbody>{BODY}</tbody><thead>{HEAD}</thead></table>",
        f"<table><thead>{HEAD}<tfoot><tr><td>Oats<td>7<tbody><tr><td>Rye<td>12</table>",
        f"<div><table>{HEAD}</table></div><div><div><table>{BODY}</table></div></div>",
        f"<table>{HEAD}</table><table><thead>{HEAD}<tbody>{BODY}</table>",
        f"<table>{HEAD}<tr><td>Rye<td><b>Sacks:</b> 12<tr><td><b>Grain</b>Oats<td><b>Sacks:</b> 7</table>",
        "<div role=grid>"
        + ROLES.format("columnheader", "Grain", "Sacks")
        + f"<div role=rowgroup>{ROLES.format('gridcell', 'Rye', 12)}{ROLES.format('gridcell', 'Oats', 7)}</div></div>",
    ],
)
def test_a_table_is_what_a_reader_sees_however_it_is_written(read, html):
    page = read(html)
    assert [(t["headers"], t["rows"]) for t in page["tables"]] == [(["Grain", "Sacks"], [["Rye", "12"], ["Oats", "7"]])]
    assert page["markdown"] == "| Grain | Sacks |\n| --- | --- |\n| Rye | 12 |\n| Oats | 7 |"
    assert page["html"].startswith("<table>\n<tr><th>Grain</th>")


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ("<tr><th colspan=2>Winter<tr><td>Rye<td>12", [["Winter", "Winter"], ["Rye", "12"]]),
        ("<tr><th rowspan=3>Rye<tr><td>12<tr><td>7", [["Rye", "12"], ["Rye", "7"]]),
        ("<tr><td>Rye<td><table><tr><td>Fine<td>12</table>", [["Rye", "Fine\n12"]]),
    ],
)
def test_a_label_of_rows_is_no_header_and_an_inner_table_is_a_cell(read, rows, wanted):
    tables = read(f"<table>{HEAD}{rows}</table>")["tables"]
    assert [(table["headers"], table["rows"]) for table in tables] == [(["Grain", "Sacks"], wanted)]
