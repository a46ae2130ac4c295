import pytest

from tests.reading import shown


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<h2>Rye <a class=header-anchor href=#rye>&ZeroWidthSpace;</a></h2>", "Rye"),
        ("<h2><a href=#rye>#</a> Rye</h2>", "Rye"),
        ("<h2>Rye<a href=/guide#rye>🔗</a></h2>", "Rye"),
        ("<h2>Rye<a href=#rye><svg><title>Link</title></svg></a></h2>", "Rye"),
        ("<h2>Rye<a href=#rye><i class=material-icons>link</i></a></h2>", "Rye"),
        ("<div><h2>Rye</h2><a href=#rye>§</a></div>", "Rye"),
        ("<dt>grind()<a href=#grind>¶</a>", "grind()"),
        ("<div><h2>Rye</h2><span class=mw-editsection>[<a href=/e>edit</a>]</span></div>", "Rye"),
        ("<h2>Rye <small>[<a href='/w?do=edit'>Bearbeiten</a>]</small></h2>", "Rye"),
        ("<h2><a href=#edit>Edit</a></h2>", "Edit"),
        ("<h2>The <a href=#link>link</a> element</h2>", "The link element"),
        ("<h2>The <code>#</code> sign</h2>", "The # sign"),
        ("<p>See <a href=#law>§</a> 5", "See § 5"),
        ("<p><i class='material-symbols-outlined'>schedule</i> Open <mat-icon>home</mat-icon>daily", "Open daily"),
        ("<p><span class=my-icon aria-hidden=true>arrow_forward</span>Next", "Next"),
        ("<p><span class=icon-label>free</span> entry", "free entry"),
        ("<p>Good<img src=a.png alt=👍🏽>, <span role=img aria-label=🌾></span>", "Good👍🏽, 🌾"),
        ("<p>Good <img class=emoji src=a.png alt=:smile:> <img src=b.png alt='A mill'>", "Good :smile:"),
        ("<p>Mahl&shy;stein&#8203;haus <b>Ge&shy;</b>treide", "Mahlsteinhaus Getreide"),
        ("<p class='flex gap-2'><b>Weight</b><span>25 kg</span>", "Weight 25 kg"),
        ("<p style='display:grid'>Sacks:<span>12</span>", "Sacks: 12"),
        ("<p><span style=display:block>rye</span>oats<span class=badge>new</span>", "rye\noats new"),
        ("<p class=flex><span>$</span><span>24</span><span>.95</span>", "$24.95"),
        ("<p><span style=float:left>M</span>ills <b>wind</b><i>mill</i>", "Mills windmill"),
    ],
)
def test_only_what_is_written_is_text(source, text):
    assert shown(source) == [text]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<svg><title>Yes</title></svg>", ["Yes"]),
        ("<i class='fa fa-check' title=Yes></i>", ["Yes"]),
        ("<img src=tick.png alt=Yes>", ["Yes"]),
        ("<i class='fa fa-check'></i> <span class=sr-only>Yes</span>", ["Yes"]),
        ("<span class=material-icons aria-label=Yes>check</span>", ["Yes"]),
        ("<svg aria-label=Yes></svg> Daily", ["Daily"]),
        ("<img src=mill.jpg width=600 alt='The mill'>", []),
    ],
)
def test_a_cell_with_only_an_icon_has_its_label(cell, value):
    assert shown(f"<table><tr><td>Open<td>{cell}</table>") == ["Open", *value]
