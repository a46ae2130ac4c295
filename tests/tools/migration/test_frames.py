from crawler.core.dom.document import Document
from crawler.tools.migration.derivation import derive
from crawler.tools.migration.frames.frame import Fitting, Level
from crawler.tools.migration.frames.signature import whole_signature
from crawler.tools.migration.grouping import best_fit, find_frames
from crawler.tools.migration.judged import JudgedPage, trail_of
from crawler.tools.migration.margins import Margins
from crawler.tools.rules.tree import RuleTree
from tests.tools.migration.legacy import LAYOUTS, MENU, old_page, old_pages
from tests.web import prose


def judged(html):
    """The content is the generated prose."""
    document = Document(html)
    return JudgedPage(document, {block.index for block in document.blocks if " near the " in block.text})


def frames_of(pages):
    return [" > ".join(map(str, frame)) for frame in find_frames([trail_of(judged(page)) for page in pages])]


def frame(*levels):
    return tuple(map(Level.read, levels))


def rules_of(pages):
    judged_pages = list(map(judged, pages))
    (found,) = find_frames(list(map(trail_of, judged_pages)))
    return derive([(one, Fitting(one.document).fit(found).window) for one in judged_pages])


def test_the_whole_signature_takes_in_the_content():
    assert len({whole_signature(Document(html)) for html in old_pages("left", 8).values()}) > 4


def test_an_empty_page_has_a_signature():
    assert whole_signature(Document("")) != whole_signature(Document(old_page("a")))


def test_a_layout_is_one_however_editors_wrote_it():
    pages = [old_page(number) for number in range(12)]
    pages[:4] = [page.replace("<table>", "<center><font><table><tbody>") for page in pages[:4]]
    pages[5] = pages[5].replace("</body>", "<div>Visitor 5</div></body>")
    assert frames_of(pages) == ["table:2 [table:2] > [tr] > td [td]"]
    (content,) = rules_of(pages).content
    for page in pages:
        assert [cell.raw_text[:5] for cell in RuleTree(Document(page)).select(content)] == ["Story"]


def test_content_that_is_only_a_table_makes_no_group():
    tables = [LAYOUTS["left"] % f"<table><tr><td>{number}<td>{prose(number)}</table>" for number in range(5)]
    assert len(frames_of(tables + [old_page(number) for number in range(20)])) == 1


def test_names_of_single_pages_do_not_part_a_layout():
    pages = [f'<nav>{MENU}</nav><div id="about-{name}"><p>{prose(name)}</div>' for name in "abcdefghijkl"]
    assert frames_of(pages) == ["nav [div]"]
    assert Fitting(Document(pages[0])).fit(frame("nav [div]")).window.get("id") == "about-a"


def test_content_in_the_body_is_known_by_its_start_and_end():
    top = '<table><tr><td><a href="/">Home</a></table><a href="/">Up</a> | <a href="/"><img src="../go.gif"></a>'
    pages = [f"{top}<p>{prose(n)}<p>{prose(-n - 1)}<div>Changed on 2001-02-{n + 10}</div>" for n in range(10)]
    assert frames_of(pages) == ["table:1 [...] div"]
    tree = RuleTree(document := Document(pages[0]))
    matches = [tree.matches(xpath) for xpath in rules_of(pages).drop]
    gone = {document.text_of(e) for elements, _ in matches for e in elements}
    assert gone | {words for _, texts in matches for _, words in texts} == {
        "Home",
        "Up",
        "|",
        "",
        "Changed on 2001-02-10",
    }


def test_content_outside_the_window_is_another_fragment():
    pages = [
        f'<header><p class="lead">{prose(n, 1)}</p>{MENU}</header><main><p>{prose(-n - 1, 12)}</main>' for n in range(6)
    ]
    assert rules_of(pages).content == ("//p[has-class('lead')]", "//main")


def test_the_most_specific_frame_wins():
    outer, left = frame("table:2 [table:2]"), frame("table:2 [table:2]", "[tr]", "td [td]")
    fits = [best_fit(judged(old_page("a", layout=layout)), [outer, left]) for layout in ("left", "right", "modern")]
    assert fits == [1, 0, None]


def test_a_window_does_not_narrow_to_part_of_the_content():
    inside = "<div class=intro><p>{}</div><div class=list><p>In stock<p>{}</div>"
    pages = [f"<nav>{MENU}</nav><main>{inside.format(prose(n, 12), prose(-n - 1, 1))}</main>" for n in range(6)]
    assert frames_of(pages) == ["nav [main]"]


def test_a_page_of_pictures_fits_the_frame_that_has_its_headline():
    frames = [frame("table:2 [table:2]", "[tr]", cells) for cells in ("td [td]", "[td] td")]
    for index, layout in enumerate(("left", "right")):
        document = Document(LAYOUTS[layout] % "<h1>Views</h1><img src=mill.png>")
        headline = next(block.index for block in document.blocks if block.kind == "heading")
        assert best_fit(JudgedPage(document, set(), "Views", headline), frames) == index


def test_a_line_that_closes_many_pages_is_not_their_content():
    documents = [
        Document(f"<h2>Notes</h2>{f'<p>{prose(n)}<p>Once more' * n}<p>{prose(-n)}<p>Join us") for n in range(5)
    ]
    page = documents[2]
    found = Margins(documents).among(page, range(len(page.blocks)))
    assert [page.blocks[index].text for index in found] == ["Join us"]
