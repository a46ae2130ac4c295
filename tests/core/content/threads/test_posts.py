import pytest

import crawler
from crawler.core.content.selection import Verdict
from crawler.core.pipelines.content import Content

URL = "https://example.org/t/slipping-belt"
SAID = [
    (
        "marta_q",
        "2024-05-14",
        "The belt on our mill slips whenever the stones are loaded. Has anyone seen this before?",
    ),
    ("Ilse Varrow", "2024-05-15", "Ours did that until we dressed the leather with rosin, and it has run true since."),
    ("tomas", "2024-05-16", "Same here."),
    ("marta_q", "2024-05-18", "That cured it. I also moved the idler by a finger's width, which may have helped."),
]
WRITTEN = ["14 May 2024", "15 May 2024", "16 May 2024", "18 May 2024"]


def page(body, head="<title>Slipping belt | Millers' forum</title>", url=URL, lang="en"):
    html = f"""<html lang="{lang}">{head}<nav><a href="/">Home</a> <a href="/login">Log in</a></nav>
    <main><h1>Slipping belt</h1>{body}</main><footer>© Millers' guild</footer>"""
    record = crawler.distill(html, url)
    record.html = html
    return record


def thread(form, around="{}"):
    rows = (form.format(n=101 + n, name=a, day=d, said=s, written=WRITTEN[n]) for n, (a, d, s) in enumerate(SAID))
    return around.format("".join(rows))


def read(record):
    return [(p["author"], (p["published"] or "")[:10], record["text"][p["start"] : p["end"]]) for p in record["posts"]]


NAMED = """<div class="post" id="p{n}"><div class="profile"><a class="username" href="/u/{n}">{name}</a>
<dl><dt>Joined:<dd>3 Jan 2019</dl></div>
<div class="meta"><a href="#p{n}"><time datetime="{day}T09:30:00Z">then</time></a></div>
<div class="body"><p>{said}</p></div><a href="/reply?p={n}">Reply</a></div>"""
FORMS = {
    "named parts": thread(NAMED),
    "no telling class": thread('<div class="a1"><div class="b2"><b>{name}</b> · {written}</div><p>{said}</p></div>'),
    "two rows for a post": thread(
        "<tr><td>Posted by <b>{name}</b> on {written} 09:30<tr><td>{said}", "<table>{}</table>"
    ),
    "a control that links to each writer": thread(
        '<div class="a1"><strong><a href="/user-{n}.html">{name}</a></strong><div>Posts: 12</div><div>{written}</div>'
        '<p>{said}</p><div class="author_buttons"><a href="search.php?uid={n}"><span>Find</span></a></div></div>'
    ),
    "one run of text": thread("<div><h5>No. {n} | {name} | {written}</h5><div>{said}</div></div>"),
    "one run with the name last": thread("<div><div>{written} 09:30 — {name} (Nr. {n})</div><div>{said}</div></div>"),
    "one run in a table": thread("<tr><td>#{n} · Re: belt · {name} · {written}<tr><td>{said}", "<table>{}</table>"),
    "a time that only its tooltip explains": thread(
        '<div class="k"><b class="user">{name}</b> <span title="{written}">{n} Tage her</span><p>{said}</p></div>'
    ),
    "every post set as a quotation": thread(
        '<div class="k"><div class="h"><b>{name}</b> {written}</div><h2 class="s">Re: the belt that slips, {n}</h2>'
        '<blockquote class="t">{said}</blockquote></div>'
    ),
    "a rank and a signature": thread(
        '<div class="k"><div class="h"><b>{name}</b> {written}</div><div class="r">Miller of the {n}th mill</div>'
        '<div class="t">{said}</div><div class="signature">{name} grinds rye, spelt and oats between two old stones '
        "by the river, and has done so for {n} years</div></div>"
    ),
    "a link to where each writer lives": thread(
        '<div class="k"><div class="h"><a class="username" href="/u/{n}">{name}</a><p><a href="/map/{n}">Near the '
        'mill of {name} {said:.3}</a></div><div class="t">{said}</div><div class="d">{written}</div></div>'
    ),
    "flat": thread("<h3>{name} wrote on {written}:</h3><p>{said}</p>"),
    "signed below": thread(
        '<div class="answer"><p>{said}</p>'
        '<div class="card">answered {written} <a href="/users/{n}">{name}</a></div></div>'
    ),
    "nested": thread(
        '<ul><li class="message"><div class="head"><span class="author">{name}</span> {written}</div>'
        '<div class="text">{said}</div>'
    ),
    "mails": thread(
        '<div class="mail"><p>From: {name} &lt;m{n}@example.org&gt;<br>Date: {written} 09:30:00 +0100<br>'
        "Subject: Re: belt</p><pre>{said}</pre></div>"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_post_has_its_author_its_date_and_its_own_words(form):
    record = page(FORMS[form])
    assert record["page_type"] == "forum"
    assert read(record) == SAID
    assert [record.html[slice(*post["source"])] for post in record["posts"]] == [said for *_, said in SAID]
    assert (record["metadata"]["authors"], record["metadata"]["published"][:10]) == (["marta_q"], "2024-05-14")


def test_a_post_links_to_its_anchor():
    assert [post["url"] for post in page(thread(NAMED))["posts"]] == [f"{URL}#p{n}" for n in range(101, 105)]


def test_the_markdown_sets_each_post_under_its_author_and_date():
    expected = [f"## {name} · {day}\n\n{said}" for name, day, said in SAID]
    assert page(FORMS["nested"])["markdown"] == "\n\n".join(["# Slipping belt", *expected])


def test_a_question_with_markup_of_its_own_is_the_first_post():
    question = """<div id="question"><p>Why would a belt slip only when the stones are loaded, and never when idle?</p>
    <div>asked 13 May 2024 by <a href="/users/7">Quillon</a></div></div><h2>4 answers</h2>"""
    found = read(page(question + FORMS["signed below"], url="https://example.org/questions/7/belt"))
    assert [post[:2] for post in found] == [("Quillon", "2024-05-13"), *[post[:2] for post in SAID]]


def test_a_quoted_byline_and_an_edit_are_not_the_posts_own():
    quote = '<blockquote><cite><a class="username" href="/u/9">somebody</a> 1 May 2024</cite>Rosin?</blockquote>'
    form = NAMED.replace('<div class="profile">', f'{quote}<p>Edited 30 June 2024</p><div class="profile">')
    assert [post[:2] for post in read(page(thread(form)))] == [post[:2] for post in SAID]


@pytest.mark.parametrize(
    "quote",
    [
        "<blockquote>somebody wrote:<br>Have you tried rosin?</blockquote>",
        "<div><b>somebody schrieb:</b><br>Have you tried rosin?</div>",
        '<table><tr><td>Posted by <a href="/u/9">somebody</a> 1 May 2024<br>Have you tried rosin?</table>',
    ],
)
def test_what_a_post_quotes_is_a_part_of_its_text_and_not_its_byline(quote):
    body = thread('<div class="k"><h5>{n} | {name} | {written}</h5><div class="t">{said}</div></div>')
    found = read(page(body.replace(SAID[1][2], quote + SAID[1][2]).replace(SAID[3][2], quote + SAID[3][2])))
    assert [post[:2] for post in found] == [post[:2] for post in SAID]
    assert ["Have you tried rosin?" in post[2] for post in found] == [False, True, False, True]


def test_posts_are_found_whatever_the_engine_keeps_of_them(monkeypatch):
    def keep_nothing(self, page, *_):
        return Verdict.of(["boilerplate"] * len(page.document.blocks), 0.5)

    monkeypatch.setattr(Content, "_judge", keep_nothing)
    assert read(page(thread(NAMED))) == SAID


def test_a_time_that_is_told_from_now_is_no_date():
    record = page(thread('<div class="post"><div><b class="author">{name}</b> 3 days ago</div><p>{said}</p></div>'))
    assert [(post["author"], post["published"]) for post in record["posts"]] == [(name, None) for name, *_ in SAID]


def test_one_date_of_a_thread_settles_the_order_of_the_others():
    body = thread('<div class="post"><div><b class="author">{name}</b> DAY</div><p>{said}</p></div>')
    for day in ("03/04/2024", "05/04/2024", "12/04/2024", "13/04/2024"):
        body = body.replace("DAY", day, 1)
    assert [post["published"] for post in page(body)["posts"]] == [f"2024-04-{day}" for day in ("03", "05", "12", "13")]


@pytest.mark.parametrize(
    "head",
    [
        '<b>Ilse Varrow</b> <a href="mailto:list@example.org">ilse at example.org</a><br>'
        "<i>Wed May 15 09:30:00 CEST 2024</i>",
        "<ul><li>To: millers@example.org<li>Subject: belt<li>From: Ilse Varrow &lt;ilse@example.org&gt;"
        "<li>Date: Wed, 15 May 2024 09:30:00 +0200</ul>",
    ],
)
def test_a_message_of_a_mailing_list_is_a_thread_of_one_post(head):
    html = f"<title>[millers] belt</title><h1>[millers] belt</h1>{head}<hr><pre>{SAID[1][2]}\n\n{SAID[3][2]}</pre><hr>"
    record = crawler.distill(html, "https://example.org/archives/2024-May/000012.html")
    assert (record["page_type"], read(record)) == ("forum", [(*SAID[1][:2], f"{SAID[1][2]}\n\n{SAID[3][2]}")])


def test_the_comments_on_an_article_have_authors_and_dates_and_are_no_posts():
    article = "<p>The mill ground its first flour in forty years on Saturday, while half the village looked on.</p>" * 4
    form = """<li class="comment"><footer class="comment-meta"><b class="fn">{name}</b> says:
    <time datetime="{day}">{written}</time></footer><div class="comment-content"><p>{said}</p></div></li>"""
    body = f"<article>{article}</article>" + thread(form, '<ol class="comment-list">{}</ol>')
    record = page(body, "<title>Slipping belt</title>", "https://example.org/2024/05/slipping-belt/")
    assert (record["page_type"], record["posts"], record["metadata"]["authors"]) == ("article", [], [])
    assert [(c["author"], c["published"], c["text"]) for c in record["comments"]] == SAID


TOPICS = [
    "Which oil for wooden gears?",
    "Dressing a runner stone",
    "Sluice gate sticks in frost",
    "Sieve for sale",
]
ROWS = {
    "writers": '<tr><td><a class="topictitle" href="/t/{n}">{title}</a>'
    '<td>by <a class="username" href="/u/{n}">{name}</a> {written}<td>3 replies',
    "categories": '<tr><td><a href="/t/{n}">{title}</a><div><a href="/c/{n}"><span class="name">Gears {n}</span></a>'
    "</div><td>3<td>1{n}<td>{written}",
    "excerpts": '<div class="q"><h3><a href="/t/{n}#last{n}">{title}</a></h3><p>{said}</p>'
    '<div>gefragt {written} von <a href="/users/{n}">{name}</a></div></div>',
    "writers first": '<div class="q"><div><a href="/users/{n}">{name}</a> {written}</div>'
    '<h2><a href="/t/{n}">{title}</a></h2><p>{said}</p></div>',
    "one line each": '<li><a href="/t/{n}">{title}</a> · {name} · {written}</li>',
}


def topics(form):
    rows = (
        ROWS[form].format(n=n, title=TOPICS[n], name=name, said=said, written=WRITTEN[n])
        for n, (name, _, said) in enumerate(SAID)
    )
    return ("<table>{}</table>" if "<tr>" in ROWS[form] else "<div>{}</div>").format("".join(rows))


@pytest.mark.parametrize("form", ROWS)
def test_a_list_of_topics_is_a_listing(form):
    about = "<p>Ask here about anything that turns, grinds or leaks in a water mill.</p>"
    record = page(about + topics(form), url="https://example.org/forum/")
    assert (record["page_type"], record["posts"], record["metadata"]["authors"]) == ("listing", [], [])


@pytest.mark.parametrize("form", ROWS)
def test_similar_topics_under_a_thread_are_no_posts(form):
    assert read(page(thread(NAMED) + "<h2>Similar topics</h2>" + topics(form))) == SAID


def test_a_byline_stays_in_the_text_though_other_threads_have_it_and_a_note_of_an_edit_does_not():
    form = NAMED.replace("</p></div>", "</p><div>Last edited: 19 May 2024</div></div>")
    own = page(thread(form)).html
    others = [own.replace("Slipping belt", title).replace("<p>", f"<p>{title} ") for title in TOPICS]
    text = crawler.distill(own, URL, others)["text"]
    assert text.split("\n\n") == [line for name, _, said in SAID for line in (name, "then", said)]


def test_a_sidebar_in_the_box_that_posts_have_is_no_opening_post():
    rules = "".join(f'<li><a href="/rules/{n}">Rule {n}</a> holds here' for n in range(5))
    record = page(f'<aside class="sidebar"><div class="body"><ol>{rules}</ol></div></aside>{thread(NAMED)}')
    assert read(record) == SAID
    assert "holds here" not in record["text"]
