import pytest

import crawler
from tests.reading import shown


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("6.02 × 10<sup>23</sup> and 10<sup>&minus;9</sup> m", "6.02 × 10²³ and 10⁻⁹ m"),
        ("2<sup><i>n</i></sup> or 2<sup>n+1</sup> or 2<sup>2<sup>k</sup></sup>", "2^n or 2^{n+1} or 2^{2^k}"),
        ("10<sup>2.5</sup>", "10^{2.5}"),
        ("H<sub>2</sub>SO<sub>4</sub>, 101<sub>2</sub>, x<sub>i</sub>, v<sub>max</sub>", "H₂SO₄, 101₂, x_i, v_{max}"),
        ("10<span style='vertical-align: super; font-size: 70%'>4</span> sacks", "10⁴ sacks"),
        ("10<span class=superscript>4</span>", "10⁴"),
        (
            "the 3<sup>rd</sup>, M<sup>me</sup> Roux, Mill<sup>®</sup>, Rye<sup>TM</sup>",
            "the 3rd, Mme Roux, Mill®, RyeTM",
        ),
        ("<html lang=fr>le 1<sup>er</sup> et le XIX<sup>e</sup>", "le 1er et le XIXe"),
        ("<html lang=en>2<sup>a</sup>", "2^a"),
        ("£1,299<sup>00</sup> or $5<sup>.49</sup> or $5.<sup>49</sup>", "£1,299.00 or $5.49 or $5.49"),
        ("<sup>$</sup>19<sup>99</sup>", "$19.99"),
        ("<html lang=de>4<sup>50</sup> €", "4,50 €"),
        ("<span>$</span><span>7</span><span class=cents>25</span>", "$7.25"),
        ("2<sup>1</sup>&frasl;<sub>2</sub> cups, <sup>3</sup>/<sub>4</sub> full, 1½", "2 1⁄2 cups, 3/4 full, 1½"),
        ("5<span class=frac><span class=num>3</span>⁄<span class=den>8</span></span> in", "5 3/8 in"),
        (
            "<span class=sfrac><span class=num>3</span><span class=sr-only>/</span><span class=den>8</span></span>",
            "3/8",
        ),
        ("rye<sup>[citation needed]</sup>", "rye[citation needed]"),
        ("in 1987<sup><a href=/notes>2</a></sup>.", "in 1987[2]."),
    ],
)
def test_a_number_keeps_its_value(source, text):
    assert shown(source) == [text]


def test_a_sign_maps_to_the_element_that_it_stands_for():
    source = "<p>So 2<sup><i>n</i></sup> sacks"
    page = crawler.distill(source, profile="verbatim")
    assert source[slice(*page.source_range(4, 5))] == "<sup><i>n</i></sup>"
    assert source[slice(*page.source_range(7, 12))] == "sacks"
