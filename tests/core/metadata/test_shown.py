"""Metadata that fits the type of a page, and what the other pages of its layout tell of it."""

import json

import pytest

import crawler

PROSE = [
    "The survey of the reservoir began in early spring, when the water was still too cold for much to grow in it.",
    "Each sample went into a cool box and reached the laboratory before noon, where the staff split it in three.",
    "None of this settles the argument about the outflow, but it gives both sides the same figures to argue over.",
]


def page(number=0, top="", below="", head="", lang="en"):
    text = "".join(f"<p>{line} That was in week {number}.</p>" for line in PROSE[number % 3 :] + PROSE[: number % 3])
    return f"""<html lang="{lang}"><title>Report {"ABCD"[number]} of the survey | Notes</title>{head}
    <nav class="menu"><a href="/">Home</a> <a href="/about">About</a></nav><main class="page"><article class="story">
    <h1>Report {"ABCD"[number]} of the survey</h1>{top}{text}{below}</article></main><footer>© Notes</footer>"""


def read(html, *siblings, profile="default"):
    return crawler.distill(html, "https://example.org/notes/survey", siblings, profile)


def declaring(**properties):
    return f'<script type="application/ld+json">{json.dumps({"@type": "Article"} | properties)}</script>'


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        ("By Easter Monday the ice had gone.", []),
        ("By Christmas, the lake had frozen over.", []),
        ("By Lake Orrin there stands an old boat house.", []),
        ("By Appointment Only", []),
        ("By Popular Demand", []),
        ("By Invitation", []),
        ("By Special Request", []),
        ("By The Numbers", []),
        ("Von Hand Gemacht", []),
        ("By Will Baker", ["Will Baker"]),
        ("By Mark Brown", ["Mark Brown"]),
        ("By Hope Young", ["Hope Young"]),
        ("By Associated Press", ["Associated Press"]),
        ("By Valley News", ["Valley News"]),
        ('By <a rel="author" href="/w">Open Water</a>', ["Open Water"]),
        ("By Ilse Varrow for the Valley Post.", ["Ilse Varrow"]),
        ("By Ilse Varrow, science editor.", ["Ilse Varrow"]),
    ],
)
def test_a_sentence_that_starts_with_by_is_no_byline(line, authors):
    assert read(page(top=f"<p>{line}</p>"))["metadata"]["authors"] == authors


@pytest.mark.parametrize(
    ("line", "authors"),
    [
        ("记者 林小舟、周远帆", ["林小舟", "周远帆"]),
        ("新华社记者 林小舟 周远帆 报道", ["林小舟", "周远帆"]),
        ("本报记者 王伟 通讯员 李娜", ["王伟"]),
        ("文/林小舟 图/周远帆", ["林小舟"]),
        ("記者林小舟／台北報導", ["林小舟"]),
        ("【記者林小舟、周遠帆報導】", ["林小舟", "周遠帆"]),
        ("林小舟 文", ["林小舟"]),
        ("2024年03月06日 09:12 来源：河口日报 作者：林小舟 责任编辑：周远帆", ["林小舟"]),
        ("来源：河口日报 | <span>作者：</span><span>林小舟</span> | 浏览：12", ["林小舟"]),
        ("作者：林小舟 发布时间：2024-03-06", ["林小舟"]),
        ("责任编辑：周远帆", []),
        ("摄影记者 周远帆", []),
        ("记者了解到，渡船每天往返", []),
        ("中文 简体", []),
        ("文＝山田 太郎、佐藤花子 写真＝鈴木一郎 シェアする", ["山田 太郎", "佐藤花子"]),
        ("ライター：佐々木ひかり", ["佐々木ひかり"]),
        ("2024年3月6日 著者: 山田 太郎 カテゴリー: 港", ["山田 太郎"]),
        ("山田太郎記者", ["山田太郎"]),
        ("입력 2024.03.06 김민준 기자", ["김민준"]),
        ("김민준·이서연 기자", ["김민준", "이서연"]),
        ("작성자: 김민준 | 조회 12", ["김민준"]),
        ("06.03.2024 Источник: Вестник Автор: Анна Петрова Редактор: Иван Сидоров", ["Анна Петрова"]),
        ("Rubrique : Ports | Auteur : Maud Le Goff | Lecture : 3 min", ["Maud Le Goff"]),
        ("Kaynak: Haber Yazar: Elif Demir Editör: Can Kaya", ["Elif Demir"]),
    ],
)
def test_a_role_or_a_label_gives_the_writers_and_nobody_else(line, authors):
    assert read(page(top=f"<p>{line}</p>"))["metadata"]["authors"] == authors


def test_a_teasers_byline_is_not_the_pages():
    teaser = '<div class="x"><h3><a href="/otters">Otters return</a></h3><p>By Marta Quillon, 14 May 2024</p></div>'
    found = read(page(below=teaser))["metadata"]
    assert (found["authors"], found["published"]) == ([], None)


@pytest.mark.parametrize("tag", ["h1", "h2"])
def test_a_listing_keeps_its_entries_headlines_and_takes_nothing_from_them(tag):
    titles = ["Otters return to the weir", "A new path round the bay", "Counting frogs by torchlight"]
    entries = "".join(
        f"""<article class="post" itemscope itemtype="https://schema.org/BlogPosting">
        <{tag} class="entry-title"><a href="/notes/{n}">{title}</a></{tag}>
        <p><time itemprop="datePublished">1{n} May 2024</time> by <span itemprop="author">Marta Quillon</span></p>
        <p>{PROSE[n]} {PROSE[n - 1]}</p></article>"""
        for n, title in enumerate(titles)
    )
    record = crawler.distill(f"<title>Wildlife | Notes</title><main>{entries}</main>", "https://example.org/wildlife/")
    assert (record["page_type"], record["title"]) == ("listing", "Wildlife")
    assert (record["metadata"]["authors"], record["metadata"]["published"]) == ([], None)
    assert [title for title in titles if title in record["text"]] == titles


@pytest.mark.parametrize(
    ("line", "lang", "published"),
    [
        ("Published 03/04/2024", "en", None),
        ("Published Wednesday 03/04/2024", "en", "2024-04-03"),
        ("Published Mon, 03/04/2024", "en-GB", "2024-03-04"),
        ("Published 03/04/2024", "en-GB", "2024-04-03"),
        ("Published 03/04/2024", "en-US", "2024-03-04"),
        ("Publié le 03/04/2024", "fr", "2024-04-03"),
        ("Published 03/04/2024, updated 25/04/2024", "en-US", "2024-04-03"),
    ],
)
def test_a_date_in_figures_is_read_only_where_something_settles_its_order(line, lang, published):
    assert read(page(top=f"<p>{line}</p>", lang=lang))["metadata"]["published"] == published


@pytest.mark.parametrize(("shown", "head"), [("04/25/2024", ""), ("05/06/2024", declaring(datePublished="2024-05-06"))])
def test_the_sites_other_dates_settle_the_order(shown, head):
    sibling = page(1, f"<p>Published {shown}</p>", head=head)
    assert read(page(top="<p>Published 03/04/2024</p>"), sibling)["metadata"]["published"] == "2024-03-04"


def test_the_place_where_other_pages_show_their_declared_author_and_date_gives_them():
    def top(name, day):
        return f'<div class="k1">Event on 1 June 2020</div><div class="k2"><a href="/w">{name}</a></div><i>{day}</i>'

    siblings = [
        page(n, top(name, f"{n} May 2024"), head=declaring(author=name, datePublished=f"2024-05-0{n}"))
        for n, name in enumerate(["Marta Quillon", "Tomas Eldergrove"], 1)
    ]
    own = page(0, top("The Mill Desk", "9 May 2024"))
    alone, found = read(own)["metadata"], read(own, *siblings)["metadata"]
    assert (alone["authors"], alone["published"]) == ([], "2020-06-01")
    assert (found["authors"], found["published"]) == (["The Mill Desk"], "2024-05-09")


def test_the_same_holds_for_a_price_and_a_code():
    def top(price, code):
        facts = f"<table><tr><td>Weight<td>2kg<tr><td>Stock line<td>{code}</table>"
        return f'<div class="price">£4.99</div><div class="k9">{price}</div>{facts}'

    def declared(price, code):
        return declaring(**{"@type": "Product", "sku": code, "offers": {"price": price}})

    facts = [("21.50", "BB-01"), ("34.00", "BB-02")]
    siblings = [page(n, top(f"£{price}", code), head=declared(price, code)) for n, (price, code) in enumerate(facts, 1)]
    product = read(page(0, top("£18.25", "BB-07")), *siblings, profile="full")["metadata"]["product"]
    assert (product["price"], product["currency"], product["sku"]) == ("18.25", "GBP", "BB-07")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda people: {"@list": people},
        lambda people: {"@set": people},
        lambda people: [{"@type": "Role", "roleName": "Writer", "author": person} for person in people],
    ],
)
def test_authors_are_read_through_wrappers(wrap):
    names = ["Ilse Varrow", "Tomas Eldergrove"]
    html = page(head=declaring(author=wrap([{"@type": "Person", "name": name} for name in names])))
    found = read(html)
    assert found["metadata"]["authors"] == names
    assert [html[slice(*found["metadata_sources"][f"authors.{n}"])] for n in (0, 1)] == names


def test_a_declared_value_has_a_source_range():
    offer = {"price": "12.500", "priceCurrency": "KWD", "availability": "schema:MadeToOrder"}
    head = declaring(**{"@type": "Product", "sku": "BSB-05", "brand": {"name": "Tern"}, "offers": offer})
    head += '<meta name="author" content="Zo&euml; Marsh"><meta name="date" content="2024-05-14">'
    record = read(html := page(head=head), profile="full")
    found, sources = record["metadata"], record["metadata_sources"]
    assert (found["product"]["price"], found["product"]["availability"]) == ("12.50", "MadeToOrder")
    shown = {key: html[slice(*source)] for key, source in sources.items() if key != "product.name"}
    assert shown == {
        "authors.0": "Zo&euml; Marsh",
        "published": "2024-05-14",
        "product.price": "12.500",
        "product.currency": "KWD",
        "product.sku": "BSB-05",
        "product.brand": "Tern",
    }


def test_a_picture_that_other_pages_have_too_is_not_the_lead_image():
    def pictures(number):
        return f'<img src="https://example.org/crest.png" width=600 height=300><img src="/own{number}.jpg" width=900>'

    head = '<meta property="og:image" content="https://example.org/crest.png">'
    own, *siblings = (page(number, pictures(number), head=head) for number in range(3))
    leads = [[image["url"] for image in read(own, *others)["images"] if image["lead"]] for others in ([], siblings)]
    assert leads == [["https://example.org/crest.png"], ["https://example.org/own0.jpg"]]


@pytest.mark.parametrize(
    ("declared", "line", "authors"),
    [
        ("The Notes Team", "By Ilse Varrow", ["Ilse Varrow"]),
        ("Tomas Eldergrove", "By T. Eldergrove", ["Tomas Eldergrove"]),
        ("", "14 May 2024 • Marta Quillon in Surveys", ["Marta Quillon"]),
        ("", "14 May 2024 • Water Quality", []),
    ],
)
def test_the_name_that_readers_see_beats_the_sites_own(declared, line, authors):
    assert (
        read(page(top=f"<p>{line}</p>", head=declaring(author=declared, publisher="Notes")))["metadata"]["authors"]
        == authors
    )


@pytest.mark.parametrize(
    ("line", "published"),
    [
        ("Submitted 2 May 2022 · Revised 9 June 2022 · Published 2 January 2023", "2023-01-02"),
        ("Received: 2 May 2022</p><p>Accepted: 9 June 2022</p><p>2 January 2023", "2023-01-02"),
        ("Apply by Friday, 30 June 2024", None),
        ("Bewerbungsfrist: 30.06.2024", None),
        ("<code>since('2024-06-30')</code>", None),
        ("Weekends 30 June 2024", "2024-06-30"),
        ("Updated 30 June 2024", "2024-06-30"),
    ],
)
def test_the_date_of_something_else_is_not_that_of_publication(line, published):
    assert read(page(top=f"<p>{line}</p>"))["metadata"]["published"] == published


@pytest.mark.parametrize("line", ["Last modified on 3 May 2024", 'Generated on 3 May 2024 by <a href="/d">Docmill</a>'])
def test_the_last_change_in_a_footer_is_not_the_publication(line):
    found = read(page().replace("© Notes", line))["metadata"]
    assert (found["published"], found["modified"], found["authors"]) == (None, "2024-05-03", [])


def test_a_program_is_no_author():
    head = '<meta name="generator" content="Pagemill 2.1"><meta name="author" content="Pagemill">'
    assert read(page(head=head))["metadata"]["authors"] == []
    assert read(page(below="<p>Created by Pagemill 4.2</p>"))["metadata"]["authors"] == []
    assert read(page(top="<p>By Marsh 12.05.24</p>"))["metadata"]["authors"] == ["Marsh"]


@pytest.mark.parametrize(
    ("declared", "parts", "authors"),
    [
        ("Peter Holm", {"top": '<p class="byline">By Marta Quillon</p><p>14 May 2024</p>'}, ["Marta Quillon"]),
        ("Peter Holm", {"top": '<p>Reviewed by</p><p class="author">Marta Quillon</p>'}, ["Peter Holm"]),
        ("", {"top": '<p class="img-author">Marta Quillon</p><p class="author">Peter Holm</p>'}, ["Peter Holm"]),
        ("", {"top": '<p class="byline">Get in touch</p>'}, []),
        ("", {"top": "<p>By Marta Quillon, Valley News</p>"}, ["Marta Quillon"]),
        ("", {"top": "<p>By Marta Quillon ● 6 min read</p>"}, ["Marta Quillon"]),
    ],
)
def test_the_writer_is_told_from_the_other_names_of_an_article(declared, parts, authors):
    html = page(head=declaring(author=declared), **parts)
    record = read(html)
    assert record["metadata"]["authors"] == authors
    assert [html[slice(*source)] for key, source in record["metadata_sources"].items() if "author" in key] == authors


@pytest.mark.parametrize(
    ("line", "modified", "published"),
    [
        ("Friday, 3 March 2023", None, "2023-03-03"),
        ("The weir broke on 3 March 2023", None, "2024-05-01"),
        ("9 June 2024", "2024-06-09", "2024-05-01"),
        ("9 June 2024", None, "2024-05-01"),
        ("9 June 2024", "2024-09-01", "2024-06-09"),
    ],
)
def test_a_date_at_the_headline_beats_the_declared_one_unless_it_may_be_a_change(line, modified, published):
    head = declaring(datePublished="2024-05-01", dateModified=modified)
    assert read(page(top=f"<p>{line}</p>", head=head))["metadata"]["published"] == published


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta property="article:modified_time" content="2024-05-03T10:00:00Z">'},
        {"head": '<script>state = {"dateModified": "2024-05-03"}</script>'},
        {"below": '<p class="date">Last modified on <time datetime="2024-05-03">3 May 2024</time></p>'},
        {"below": '<p class="date">Apply by 3 May 2024</p>'},
    ],
)
def test_htmldate_does_not_bring_the_date_of_something_else_back(parts):
    html = page(**parts).replace("<title>", '<meta property="og:type" content="article"><title>')
    assert read(html)["metadata"]["published"] is None


@pytest.mark.parametrize("place", ["top", "below"])
@pytest.mark.parametrize(
    "line",
    [
        "Lake Orrin",
        "North Harbour Road",
        "San Marino, 14 May 2024",
        "Photo: Marta Quillon",
        "Contact: <b>Marta Quillon</b>",
        "Translated by <a href=/x>Marta Quillon</a>",
    ],
)
def test_a_place_or_a_person_with_another_role_is_no_author(line, place):
    assert read(page(**{place: f"<p>{line}</p>"}))["metadata"]["authors"] == []
