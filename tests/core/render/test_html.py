import pytest


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("<p class=a onclick=go()>a <b style=color:red>b</b><script>go()</script>", "<p>a <strong>b</strong></p>"),
        ("<p><a href=' jav&#9;ascript:go()'>a</a> &lt;script&gt;", "<p>a &lt;script&gt;</p>"),
        ("<p><a href='/a\"b'>a</a>", '<p><a href="https://mill.example/a%22b">a</a></p>'),
        ("<ol start=3><li>a<li>b</ol>", '<ol start="3">\n<li>a</li>\n<li>b</li>\n</ol>'),
        ("<pre class='brush: js'> a &lt; b</pre>", '<pre><code class="language-js"> a &lt; b</code></pre>'),
        ("<p><math alttext=x^2><mi>x</mi></math>", '<p><span class="math">\\(x^2\\)</span></p>'),
        (
            "<figure><img src=/a.jpg alt=Rye onerror=go()><figcaption>Ripe</figure>",
            '<figure>\n<img src="https://mill.example/a.jpg" alt="Rye">\n<figcaption>Ripe</figcaption>\n</figure>',
        ),
        (
            "<table><tr><th colspan=2>a<tr><td rowspan=2>b<td>c<tr><td>d</table>",
            '<table>\n<tr><th colspan="2">a</th></tr>\n<tr><td rowspan="2">b</td> <td>c</td></tr>\n'
            "<tr><td>d</td></tr>\n</table>",
        ),
    ],
)
def test_only_structure_and_text_are_written(read, source, wanted):
    assert read(source)["html"] == wanted


def test_text_that_is_read_from_the_right_says_so_and_letters_stay_letters(read):
    html = read("<ol type=a><li>טחנת קמח 2</ol><p>The mill is a טחנה here")["html"]
    assert html == '<ol dir="rtl" type="a">\n<li>טחנת קמח 2</li>\n</ol>\n<p>The mill is a טחנה here</p>'
