import pytest

from tests.mining import columns, mine, table

BIRDS = ["Wren", "Tern", "Kite", "Rook", "Swift"]


def card(name, more=""):
    return f'<div class="card"><h3><a href="/{name}">{name}</a></h3>{more}<p class="note">About the {name}</p></div>'


def only(html):
    (group,) = mine(html)["groups"]
    return group


def test_a_table_is_named_by_its_header_and_points_to_its_source():
    source = table(("Wren", "9 g"), ("Rook &amp; crow", "310 g"), header=("Bird", "Weight"))
    group = only(source)
    assert columns(group) == {"Bird": ["Wren", "Rook & crow"], "Weight": ["9 g", "310 g"]}
    assert source[slice(*group["fields"][0]["values"][1]["source"])] == "Rook &amp; crow"
    assert source[slice(*group["records"][0]["source"])] == "Wren</td><td>9 g"


def test_cells_that_span_rows_and_columns():
    source = """<table><tr><th rowspan=2>Coast<th colspan=2>Count<tr><th>May<th>June
        <tr><td rowspan=2>North<td>1<td>2<tr><td>3<td>4<tr><td>South<td>5<td>6</table>"""
    assert columns(only(source)) == {
        "Coast": ["North", "North", "South"],
        "Count May": ["1", "3", "5"],
        "Count June": ["2", "4", "6"],
    }


def test_an_optional_field_shifts_no_other():
    group = only(card("Wren") + card("Tern", '<span class="badge">Rare</span>') + card("Kite"))
    assert columns(group) == {
        "title": ["Wren", "Tern", "Kite"],
        "badge": [None, "Rare", None],
        "note": ["About the Wren", "About the Tern", "About the Kite"],
    }
    assert group["fields"][0]["values"][0]["url"] == "https://example.com/Wren"


def test_labels_name_fields():
    items = ["<b>Ring:</b> A1<br><b>Nest:</b> oak", "<b>Nest:</b> elm", "<b>Ring:</b> C3<br><b>Nest:</b> ash"]
    group = only(
        "".join(f"<div class=bird><h3>{name}</h3>{item}</div>" for name, item in zip(BIRDS, items, strict=False))
    )
    assert columns(group) == {"title": BIRDS[:3], "Ring": ["A1", None, "C3"], "Nest": ["oak", "elm", "ash"]}


def test_classes_that_only_style_name_nothing():
    group = only("".join(f'<li><b class="qFdLA">{b}</b> <i class="mt-auto text-sm">seen {b}</i></li>' for b in BIRDS))
    assert list(columns(group)) == ["text", "text 2"]


def test_a_price_in_several_tags_is_one_value():
    group = only("".join(card(b, f"<p class=cost><i>£</i><b>{n}</b><sup>50</sup></p>") for n, b in enumerate(BIRDS, 1)))
    assert [(field["name"], field["type"]) for field in group["fields"]][1:] == [("cost", "price"), ("note", None)]


@pytest.mark.parametrize(
    "source",
    [
        "<dl>" + "".join(f"<dt>{b}</dt><dd>About the {b}</dd>" for b in BIRDS) + "</dl>",
        "<table>" + "".join(f"<tr class=a><td>{b}<tr class=b><td><i>About the {b}</i>" for b in BIRDS) + "</table>",
        "".join(f"<h3>{b}</h3><p>About the {b}</p>" for b in BIRDS),
        "".join(f"<div class=row>{''.join(map(card, row))}</div>" for row in (BIRDS[:2], BIRDS[2:4], BIRDS[4:])),
        table(map(card, BIRDS[:3]), map(card, BIRDS[3:])),
        "".join(map(card, BIRDS[:2])) + "<aside>An advertisement</aside>" + "".join(map(card, BIRDS[2:])),
    ],
    ids=["definitions", "two rows", "heading and text", "grid in rows", "grid in a table", "interrupted"],
)
def test_the_shapes_of_a_list(source):
    assert [record["text"] for record in only(source)["records"]] == [f"{b}\nAbout the {b}" for b in BIRDS]


@pytest.mark.parametrize(
    "make",
    [
        lambda birds: "<ul>" + "".join(f"<li>{card(b)}</li>" for b in birds) + "</ul>",
        lambda birds: f"<section><h2>Some birds</h2>{''.join(map(card, birds))}</section>",
        lambda birds: f"<h2>Some birds</h2>{''.join(map(card, birds))}",
    ],
)
def test_like_cards_in_sections_are_given_whole_and_then_section_by_section(make):
    assert [len(group["records"]) for group in mine(make(BIRDS[:3]) + make(BIRDS[3:]))["groups"]] == [5, 3, 2]


def test_two_tables_are_never_joined():
    tables = (table(*[(f"<a href=/{b}>{b}</a>", f"{len(b)} g") for b in birds]) for birds in (BIRDS[:3], BIRDS[3:]))
    assert sorted(len(group["records"]) for group in mine("".join(tables))["groups"]) == [2, 3]


def test_nested_replies_are_records_of_one_thread():
    def comment(name, replies=""):
        return f'<li class="comment"><b class="who">{name}</b><p class="said">I saw a {name}</p><ol>{replies}</ol></li>'

    group = only(f"<ol>{comment('Wren', comment('Tern', comment('Kite')))}{comment('Rook')}</ol>")
    assert columns(group)["who"] == BIRDS[:4]


def test_paragraphs_and_menus_are_no_records():
    menu = "".join(f'<li><a href="/{b}"><b>{b}</b> <i>new</i></a></li>' for b in BIRDS)
    text = "".join(f"<p>The {b} is <b>often</b> seen here, and it sings from the hedge at dawn.</p>" for b in BIRDS)
    assert mine(f"<nav><ul>{menu}</ul></nav><main>{text}</main>")["groups"] == []


def test_the_main_list_comes_first_and_the_template_is_left_out():
    def page(birds):
        side = "".join(card(name) for name in ("Oak", "Elm"))
        return f"<div id=side>{side}</div><main><h1>{birds[0]}</h1>{''.join(map(card, birds))}</main>"

    assert [len(group["records"]) for group in mine(page(BIRDS))["groups"]] == [5, 2]
    siblings = [page(["Gull", "Skua", "Auk"]), page(["Owl", "Jay", "Tit"])]
    assert [len(group["records"]) for group in mine(page(BIRDS), siblings=siblings)["groups"]] == [5]


def test_a_long_table_is_one_group():
    group = only(table(*[(f"row {n}", n) for n in range(2000)], header=("Name", "Number")))
    assert columns(group)["Number"] == [str(n) for n in range(2000)]


def test_rows_that_fill_other_cells_in_turn_are_one_record():
    rows = [row for n, b in enumerate(BIRDS, 1) for row in ((f"{n}.", f"<a href=/{b}>{b}</a>"), ("", f"{b} nests"))]
    assert [r["text"] for r in only(table(*rows))["records"]] == [
        f"{n}.\n{b}\n{b} nests" for n, b in enumerate(BIRDS, 1)
    ]


def test_a_post_keeps_its_body_whole_however_its_author_wrote_it():
    tags = dict(zip(BIRDS, ["div", "section", "h4", "aside", "center"], strict=True))
    bodies = [f"<{tag} class={b}>{b}<br>sang all day</{tag}>" for b, tag in tags.items()]
    posts = map("<div class=post><b class=who>{}</b><div class=said>{}</div></div>".format, BIRDS, bodies)
    assert columns(only("".join(posts))) == {"who": BIRDS, "said": [f"{b}\nsang all day" for b in BIRDS]}


def test_one_odd_record_does_not_keep_the_others_from_being_divided():
    names = [f"{b} {n}" for n in (1, 2) for b in BIRDS]
    items = [card(name) for name in names] + [card("Owl") + card("Jay")]
    assert columns(only("".join(f"<section>{item}</section>" for item in items)))["title"][:10] == names


def test_a_field_is_one_whatever_class_each_record_gives_it():
    group = only("".join(f'<li><h3 class="{b}">{b}</h3><p>About the {b}</p></li>' for b in BIRDS))
    assert columns(group) == {"title": BIRDS, "text": [f"About the {b}" for b in BIRDS]}


def test_a_grid_may_have_rows_of_unequal_width():
    rows = [BIRDS[:2], BIRDS[2:], ["Owl"], ["Jay", "Tit"], ["Auk", "Skua", "Gull"]]
    assert len(only("".join(f"<div class=row>{''.join(map(card, row))}</div>" for row in rows))["records"]) == 11


def test_two_dialogs_outside_the_content_are_no_list():
    dialogs = "".join(f"<div class=box><b>{name}</b><button>Close {name}</button></div>" for name in ("Help", "Share"))
    text = "".join(f"<p>The {b} is often seen here, and it sings from the hedge at dawn.</p>" for b in BIRDS)
    assert mine(f"<main>{text}</main><footer>{dialogs}</footer>")["groups"] == []
