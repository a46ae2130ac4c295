import pytest

import crawler
from crawler.core.dom.document import Document
from tests.reading import shown

LONG = "The stones are dressed twice a year, which takes the better part of a week."


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        ("<p>Now <del><b>180 €</b></del><ins>140 €</ins> a sack", ["Now 180 € 140 € a sack"]),
        ("<p><span style='text-decoration:line-through'>12</span>9 sacks", ["12 9 sacks"]),
        ("<p><span class=was>$20</span><span>$15</span>", ["$20 $15"]),
        ("<p><span class=version>1.4</span><span class=day>3 May</span>", ["1.4 3 May"]),
        ("<p><b>Rye</b><time>3 May</time>by Ada", ["Rye 3 May by Ada"]),
        ("<p><a href=/v>v1.4</a><span>3 May</span>, <a href=/y><b>202</b></a><b>5</b>", ["v1.4 3 May, 2025"]),
        ("<p>It is <del>wet</del><ins>dry</ins>", ["It is wet dry"]),
        ("<p><span lang=en>20</span><span lang=de>24</span>, <b>1</b>00, colo<del>u</del>r", ["2024, 100, colour"]),
        ("<p><span class=sign>$</span><span class=sum>15</span>, 140<i>€</i>", ["$15, 140€"]),
    ],
)
def test_two_values_never_run_into_one_and_one_is_never_split(source, blocks):
    assert shown(source) == blocks


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        (
            "<p class=whitespace-pre-line>\n Rye <b>and</b>\n<i>oats</i>\nand  spelt</p><p>a\nb",
            ["Rye and\noats\nand spelt", "a b"],
        ),
        ("<style>.poem p,.song{white-space: pre-wrap}</style><p class=song>Rye\noats", ["Rye\noats"]),
        ("<style>.poem .l{display:block}</style><p class=poem><i class=l>Rye</i> <i class=l>oats</i>", ["Rye\noats"]),
        ("<style>.poem .l{display:block}</style><p><i class=l>Rye</i> <i class=l>oats</i>", ["Rye oats"]),
        ("<style>@media print{.l{display:block}}</style><p><i class=l>Rye</i> <i class=l>oats</i>", ["Rye oats"]),
        ("<p><span class=d-block>Rye</span><br>oats", ["Rye\noats"]),
        ("<p>Rye <span class='block md:inline'>and oats</span>", ["Rye and oats"]),
        ("<p><span style='display:block;float:left'>R</span>ye", ["Rye"]),
        ("<select><option>Rye flour<option>Oats</select>", ["Rye flour\nOats"]),
        ("<p>水車は川の\n  水で回り、\n粉をひく。Mill\nstone", ["水車は川の水で回り、粉をひく。Mill stone"]),
        ("<p>作者：张三\n  来源：河口日报", ["作者：张三 来源：河口日报"]),
        ("<p>방앗간은\n물로 돈다。", ["방앗간은 물로 돈다。"]),
    ],
)
def test_lines_are_those_that_a_browser_shows(source, blocks):
    assert shown(source) == blocks


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<p>He said <q>it is <q>sweet</q></q>, and left.", "He said “it is ‘sweet’”, and left."),
        ('<p>He said <q>«sweet»</q> and "<q>sour</q>".', 'He said «sweet» and "sour".'),
        ("<p><span class=first><img alt=T src=t.png></span>he mill", "The mill"),
        ("<p><img alt=A src=a.png> mill", "mill"),
        ("<p>To stop it, press <svg role=img aria-label=Pause></svg> and wait.", "To stop it, press Pause and wait."),
        ("<p>To stop it, press <img alt=Pause width=16 src=p.png>.", "To stop it, press Pause."),
        ("<p>Press the <img alt='Pause icon' width=16 src=p.png> pause button now", "Press the pause button now"),
        ("<p>It was written by <img alt=avatar width=16 src=a.png> Ada Marsh", "It was written by Ada Marsh"),
        ("<dt id=grind>grind()<a href=/s><span class=viewcode-link>[source]</span></a>", "grind()"),
    ],
)
def test_what_a_browser_draws_in_a_sentence_is_read(source, text):
    assert shown(source) == [text]


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        (
            "<p>So. <q class=a>It is rye. It is sweet.</q> Yes.",
            ["So.", "<q class=a>It is rye.", "It is sweet.</q>", "Yes."],
        ),
        ("<p><q>It is <q>rye. It is</q> sweet.</q>", ["<q>It is <q>rye.", "It is</q> sweet.</q>"]),
        ("<p><q>It is rye. It is sweet.<p>Yes.", ["<q>It is rye.", "It is sweet.", "Yes."]),
    ],
)
def test_a_sentence_in_a_quotation_has_only_its_own_source(source, parts):
    page = crawler.distill(source, profile="verbatim")
    assert [source[slice(*sentence["source"])] for sentence in page["sentences"]] == parts


def test_a_quotation_and_a_moved_row_keep_their_places_in_the_source():
    source = "<p>He said <q>sweet</q><table><tfoot><tr><td>Sum</tfoot><tbody><tr><td>Rye</table>"
    document = Document(source)
    assert [source[slice(*document.source_of(b))] for b in document.blocks] == ["He said <q>sweet</q>", "Rye", "Sum"]


@pytest.mark.parametrize(
    ("source", "blocks"),
    [
        (f"<div class=wide><h2>Rye</h2><p>{LONG}</div><div class=narrow><h2>Rye</h2><p>{LONG}</div>", ["Rye", LONG]),
        ("<p><span class=d-md-none>Jan</span><span class='d-none d-md-inline'>January</span>", ["January"]),
        ("<p class=md:hidden>Swipe for more", ["Swipe for more"]),
        (f"<p class=refrain>{LONG}<p class=refrain>{LONG}", [LONG, LONG]),
        (f"<article class=post-1>{LONG}</article><article class=post-2>{LONG}</article>", [LONG, LONG]),
        (f"<p class=pull>{LONG}<p>Rye<p>{LONG}", [LONG, "Rye", LONG]),
    ],
)
def test_a_copy_for_another_screen_is_read_once(source, blocks):
    assert shown(source) == blocks


@pytest.mark.parametrize(
    ("source", "is_shown"),
    [
        ("<h3>How often?</h3><div hidden>{}</div>", True),
        ("<p>Rye<span class=read-more-text style='display:none'> {}</span>", True),
        ("<div id=rest hidden>{}</div><p><a aria-controls=rest>More</a>", True),
        ("<h3>Stones</h3><div hidden>{}</div>", False),
        ("<p>Was this of use?</p><div class=thanks hidden>{}</div>", False),
        ("<button aria-controls=m>Menu</button><div id=m hidden><a href=/a>{}</a></div>", False),
    ],
)
def test_hidden_prose_is_read_only_if_a_click_shows_it(source, is_shown):
    assert (LONG in " ".join(shown(source.format(LONG)))) == is_shown
