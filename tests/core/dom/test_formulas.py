import pytest

from crawler.core.dom.document import Document
from crawler.core.dom.formulas import formulas_in
from tests.reading import shown

MATHML = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
CHTML = (
    "<mjx-math aria-hidden=true><mjx-msup><mjx-mi><mjx-c class='mjx-c1D465 TEX-I'></mjx-c></mjx-mi>"
    "<mjx-script><mjx-mn><mjx-c class=mjx-c32></mjx-c></mjx-mn></mjx-script></mjx-msup></mjx-math>"
)


@pytest.mark.parametrize(
    "formula",
    [
        MATHML,
        "<math alttext='x^{2}' class=ltx_Math><mi>x</mi><mn>2</mn></math>",
        f"<span class=katex><span class=katex-mathml>{MATHML}</span><span class=katex-html>x2</span></span>",
        "<span class=MathJax_Preview>x2</span><span class=MathJax><nobr>x2</nobr>"
        f"<span class=MJX_Assistive_MathML>{MATHML}</span></span><script type=math/tex>x^{{2}}</script>",
        f"<span class=MathJax_SVG data-mathml='{MATHML}'><svg></svg></span>",
        f"<mjx-container class=MathJax>{CHTML}<mjx-assistive-mml>{MATHML}</mjx-assistive-mml></mjx-container>",
        f"<mjx-container class=MathJax>{CHTML}</mjx-container>",
        "<mjx-container><svg><g><g data-mml-node=math><g data-mml-node=msup><g data-mml-node=mi>"
        "<use data-c=1D465 /></g><g data-mml-node=mn><use data-c=32 /></g></g></g></g></svg></mjx-container>",
        "<img class=math src=_images/math/1.png alt='x^{2}'>",
        "<img src='https://tex.example/latex.php?latex=x%5E%7B2%7D&bg=fff'>",
        "<img src=f.png alt='$x^{2}$'>",
        "<span class='math inline'>x^{2}</span>",
        "<span data-latex='x^{2}'><svg></svg></span>",
        f"{MATHML}<img class=tex alt='x^{{2}}' src=f.png>",
    ],
)
def test_each_rendering_gives_one_formula(formula):
    assert shown(f"<p>So {formula}, then.") == ["So $x^{2}$, then."]


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>12</mn></mfrac>", r"\frac{a+1}{12}"),
        ("<mroot><mn>27</mn><mn>3</mn></mroot>", r"\sqrt[3]{27}"),
        ("<mn>2</mn><mo>&it;</mo><mi>π</mi><mi>r</mi>", r"2\pi r"),
        (
            "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><msub><mi>x</mi><mi>i</mi></msub>",
            r"\sum_{i}^{n}x_{i}",
        ),
        ("<mover><mi>v</mi><mo>→</mo></mover><mi>sin</mi><mi>x</mi>", r"\vec{v}\sin x"),
        ("<mfenced><mi>a</mi><mi>b</mi></mfenced><mtext>if 5%</mtext>", r"(a,b)\text{if 5\%}"),
        ("<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>", r"\begin{matrix}1 & 2\end{matrix}"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "{}^{14}C"),
    ],
)
def test_mathml_is_converted(mathml, tex):
    assert shown(f"<math display=block>{mathml}</math>") == [f"$${tex}$$"]


def test_a_displayed_formula_is_a_block_once():
    source = (
        "<p>So</p><div class=MathJax_Display><span>x2</span></div><script type='math/tex; mode=display'>x^2</script>"
    )
    assert shown(source) == ["So", "$$x^2$$"]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (r"So \(a_i\) and $b^2$ and $n$ and \[c = 1\]", ["a_i", "b^2", "n", "c = 1"]),
        (r"$$a \\<br>b_1$$ \begin{align}a &amp;= b\end{align}", [r"a \\ b_1", r"\begin{align}a &= b\end{align}"]),
        ("From $5 to $10, or 5$ and 10$, $5-$6, US$3/US$4", []),
        ("Set $HOME_DIR/$USER and <code>$a_i$</code>", []),
        (r"Escape \(as you do here\) with care", []),
    ],
)
def test_tex_in_plain_text_is_told_from_money_and_code(source, found):
    assert [formula.tex for _, _, formula in formulas_in(Document(source).blocks[0])] == found
