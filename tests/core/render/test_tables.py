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
