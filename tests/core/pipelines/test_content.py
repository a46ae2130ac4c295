"""Small pages of each kind, and the text that the shipped model finds on them."""

import pytest

import crawler
from crawler.core.errors import SitemillError

NAV = "<header><nav><ul><li><a href=/>Home</a><li><a href=/news>News</a></ul></nav></header>"
FOOTER = "<footer><p>© 2024 The Valley Post. All rights reserved.</p><a href=/privacy>Privacy</a></footer>"
STORY = [
    "The old mill at the foot of the hill ground its first flour in years on Saturday, before a large crowd.",
    "Volunteers spent six summers on the wheel, whose oak paddles had rotted, and two more on dressing the stones.",
    "The trust that owns the building hopes to sell enough rye and spelt to pay for a new roof within the decade.",
]
REMARKS = [
    "My grandfather worked there as a boy, and he would have loved to see the wheel turn again.",
    "Does anyone know whether they will be open on Sundays during the winter?",
    "Yes, from ten until four. Bring your own bag if you want flour.",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(body, title="Mill turns again", after=""):
    return f"<title>{title} | Valley Post</title>{NAV}<main><h1>{title}</h1>{body}</main>{after}{FOOTER}"


def lines(record):
    return [line for line in record["text"].splitlines() if line]


@pytest.fixture
def distill(tmp_path):
    def run(html, options="", url=None, siblings=()):
        profile = tmp_path / f"{len(list(tmp_path.iterdir()))}.toml"
        profile.write_text(f'extends = "text"\n[content]\n{options}')
        return crawler.distill(html, url, siblings, profile)

    return run


@pytest.mark.parametrize("engine", ["learned", "subtract", "trafilatura"])
def test_every_engine_finds_an_article_with_no_sibling(distill, engine):
    html = page(f"<article>{paragraphs(STORY)}</article>")
    record = distill(html, f'engine = "{engine}"')
    assert (record["title"], lines(record)) == ("Mill turns again", STORY)
    assert [html[slice(*block["source"])] for block in record["blocks"]] == STORY


def test_the_headline_is_in_the_text_by_option(distill):
    assert lines(distill(page(paragraphs(STORY)), "headline = true")) == ["Mill turns again", *STORY]


@pytest.mark.parametrize(
    "clutter",
    [
        "<p hidden>This paragraph is long enough to pass for content, but nobody who visits will ever see it.</p>",
        "<p class=sr-only>The picture shows a wooden wheel with water running over it on a sunny morning.</p>",
        "<div class=cookie-notice><p>We use cookies to improve your experience on this site and to show you "
        "relevant advertising. By continuing, you agree to our use of cookies.</p><button>Accept</button></div>",
        "<div id=consent role=dialog><p>Wir verwenden Cookies, um Ihnen das beste Erlebnis zu bieten.</p></div>",
    ],
)
def test_hidden_text_and_cookie_notices_go(distill, clutter):
    assert lines(distill(page(paragraphs(STORY) + clutter))) == STORY
    assert lines(distill(page(paragraphs(STORY), after=clutter))) == STORY


@pytest.mark.parametrize(
    "panel",
    [
        "<div class=tabs><div role=tabpanel><p>{}</p></div><div role=tabpanel hidden><p>{}</p></div></div>",
        "<div class=accordion><div><p>{}</p></div><div style=display:none><p>{}</p></div></div>",
        "<details><p>{}</p></details><details><p>{}</p></details>",
    ],
)
def test_tabs_and_accordions_stay(distill, panel):
    assert lines(distill(page(paragraphs(STORY[:1]) + panel.format(*STORY[1:])))) == STORY


@pytest.mark.parametrize("repeats", [1, 6])
def test_readers_comments_are_set_apart_however_many(distill, repeats):
    remarks = [f"{remark} ({number})" for number in range(repeats) for remark in REMARKS]
    entries = "".join(f"<li class=comment><div class=comment-author>Ann</div><p>{remark}</p>" for remark in remarks)
    html = page(f"<article>{paragraphs(STORY)}</article><section id=comments><h2>Comments</h2><ol>{entries}</section>")
    record = distill(html)
    assert lines(record) == STORY
    assert [comment["text"] for comment in record["comments"]] == remarks
    assert [html[slice(*comment["source"])] for comment in record["comments"]] == remarks


@pytest.mark.parametrize("name", ["class=post", "class=comment", "class=message itemtype=https://schema.org/Comment"])
def test_a_forums_replies_stay_in_the_text(distill, name):
    posts = [STORY[0], *REMARKS, "Thanks!"]
    thread = "".join(f"<div {name}><div class=author>ann</div><div class=body><p>{p}</p></div></div>" for p in posts)
    record = distill(page(f"<div class=thread>{thread}</div>"), url="https://example.org/forum/thread/7")
    assert [line for line in lines(record) if line != "ann"] == posts
    assert record["comments"] == []


def test_a_listing_keeps_every_entry(distill):
    names = [f"Stoneground {grain} flour, 1 kg" for grain in ("rye", "spelt", "wheat", "barley", "oat", "emmer")]
    cards = "".join(f"<li class=product><h2><a href=/{i}>{n}</a></h2><p>${i + 3}.50</p>" for i, n in enumerate(names))
    assert lines(distill(page(f"<ul class=products>{cards}</ul>", "Flour")))[::2] == names


def test_teasers_go_although_no_sibling_has_them(distill):
    def story(number, texts):
        teasers = "".join(
            f"<li><a href=/{number}/{i}>Council votes on bridge number {number}{i} after a long night</a>"
            f"<p>Members could not agree on who should pay for repairs in ward {number}{i}.</p>"
            for i in range(4)
        )
        return page(f"<article>{paragraphs(texts)}</article>", f"Story {number}", f"<aside><ul>{teasers}</ul></aside>")

    siblings = [story(number, [f"{remark} ({number})" for remark in REMARKS]) for number in range(1, 6)]
    assert lines(distill(story(0, STORY), siblings=siblings)) == STORY


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("这座磨坊在河边已经有两百年的历史了，每年秋天附近村庄的人们都会把粮食送到这里来加工。", 25),
        ("水車小屋は二百年前から川のほとりに建っていて、秋になると近くの村から麦が運ばれてきます。", 29),
        ("โรงสีแห่งนี้ตั้งอยู่ริมแม่น้ำมานานสองร้อยปี และชาวบ้านยังคงนำข้าวมาสีที่นี่ทุกฤดูเก็บเกี่ยว", 23),
    ],
)
def test_scripts_without_spaces_are_kept_and_counted_in_words(distill, sentence, words):
    record = distill(page(paragraphs([sentence, sentence * 2])))
    assert lines(record) == [sentence, sentence * 2]
    assert record["word_count"] == pytest.approx(3 * words, rel=0.2)


def test_leaning_widens_the_text_from_precision_to_recall(distill):
    names = ("note", "author", "caption", "promo", "related", "share", "meta", "tags", "newsletter")
    fringe = "".join(
        f"<div class={name}><p>{name} {REMARKS[0][:length]} <a href=/>More</a></div>"
        for name in names
        for length in (0, 30, 90)
    )
    html = page(paragraphs(STORY) + fringe)
    few, some, many = (set(lines(distill(html, f'lean = "{lean}"'))) for lean in ("precision", "balanced", "recall"))
    assert set(STORY) <= few <= some <= many
    assert few != many


@pytest.mark.parametrize("rules", ['keep = "footer"\ndrop = [".ad", "footer a"]', 'keep = "//footer/p"\ndrop = "p.ad"'])
def test_selectors_overrule_the_engine(distill, rules):
    record = distill(page(paragraphs(STORY[:2]) + f"<p class=ad>{STORY[2]}</p>"), rules)
    assert lines(record) == [*STORY[:2], "© 2024 The Valley Post. All rights reserved."]


def test_a_sites_selectors_hold_for_that_site_alone(distill):
    html, rules = page(paragraphs(STORY)), '[sites."example.org".content]\ndrop = "main p:last-child"'
    assert lines(distill(html, rules, "https://www.example.org/a")) == STORY[:2]
    assert lines(distill(html, rules, "https://example.com/a")) == STORY


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ('drop = "p["', r"p\["),
        ('lean = "more"', "precision, balanced, recall"),
        ('model = "missing.npz"', "cannot read the model"),
        ('model = "0.toml"', "is not a model"),
        ('engine = "subtract"\nmodel = "0.toml"', "takes no model"),
    ],
)
def test_a_bad_option_is_named(distill, options, cause):
    with pytest.raises(SitemillError, match=cause):
        distill("<p>Rye", options)


@pytest.mark.parametrize(
    "body",
    [
        "<div id=root></div>",
        "<noscript>You need to enable JavaScript to run this app.</noscript><div></div>",
        f"{NAV}<div id=app>Loading…</div>{FOOTER}",
    ],
)
def test_an_empty_shell_needs_javascript(distill, body):
    record = distill(f"<title>App</title><body>{body}<script src=app.js></script>")
    assert (record["warnings"], record["confidence"]) == (["no-sibling", "needs-javascript"], 0)


@pytest.mark.parametrize("body", ["<p>Closed today.</p>", f"<div id=root>{paragraphs(STORY)}</div>", "<img src=a.png>"])
def test_a_page_with_something_to_show_does_not(distill, body):
    assert distill(f"{body}<script src=app.js></script>")["warnings"] == ["no-sibling"]


def test_confidence_is_high_for_an_article_and_lower_for_scraps(distill):
    scraps = "".join(f"<div><a href=/{i}>Item {i}</a></div><div>{i} left</div>" for i in range(5))
    assert distill(page(paragraphs(STORY)))["confidence"] > 0.9 > distill(NAV + scraps + FOOTER)["confidence"]
    assert distill("")["confidence"] == 0
