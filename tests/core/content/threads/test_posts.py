import pytest

import crawler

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


def test_a_list_of_topics_is_a_listing():
    row = """<tr><td><a class="topictitle" href="/t/{n}">A question about belts and pulleys, number {n}</a>
    <td>by <a class="username" href="/u/{n}">{name}</a> {written}<td>3 replies"""
    record = page(thread(row + row.replace("belts", "stones"), "<table>{}</table>"), url="https://example.org/forum/")
    assert (record["page_type"], record["posts"], record["metadata"]["authors"]) == ("listing", [], [])
