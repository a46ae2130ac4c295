import pytest


def names(page):
    return [image["url"].rpartition("/")[2] for image in page["images"]]


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=rye.jpg>",
        "<img src='data:image/gif;base64,R0lG' data-src=rye.jpg>",
        "<img src=blank.gif data-lazy-src=rye.jpg width=1 height=1>",
        "<img src=small.jpg srcset='w_1,h_1/small.jpg 300w, rye.jpg 900w,mid.jpg 600w'>",
        "<amp-img src=rye.jpg width=800 height=600></amp-img>",
        "<img srcset='small.jpg, rye.jpg 2x'>",
        "<picture><source srcset='rye.jpg 800w'><img alt=Rye></picture>",
        "<img src=blurred.jpg><noscript><img src=rye.jpg></noscript>",
        "<img data-src=rye.jpg><noscript><img src=rye.jpg></noscript>",
    ],
)
def test_the_real_address_is_found(read, markup):
    assert names(read(f"<p>Before</p>{markup}<p>After")) == ["rye.jpg"]


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=t.jpg width=1 height=1>",
        "<img src=ok.png width=16>",
        "<img src=/count?id=2 style='border-width: 90px; width:1px; height:1px'>",
        "<img src=/icons/ok.png>",
        "<img src='javascript:go()'>",
        "<div hidden><img src=a.jpg></div>",
        "<div class=ad-slot><img src=a.jpg></div>",
        "<div><img src=a.jpg><h3><a href=/oats>Junk: also read</a></h3></div>",
    ],
)
def test_what_is_no_picture_of_the_content_is_left_out(read, markup):
    assert names(read(f"<p>Before</p>{markup}<p>After")) == []


def test_the_head_and_foot_of_the_site_are_left_out(read):
    html = "<header><img src=top.jpg></header><main><img src=rye.jpg><p>Text</main><div><img src=end.jpg></div>"
    assert names(read(html)) == ["rye.jpg"]


def test_a_caption_is_found_even_if_the_text_leaves_it_out(read):
    tag = "<img src=/rye.jpg alt=' A  field ' width=640 height=480px>"
    html = f"<p>Before<figure><a href=/big>{tag}</a><figcaption>Junk in June</figure><p>After"
    assert read(html)["images"] == [
        {
            "url": "https://mill.example/rye.jpg",
            "alt": "A field",
            "caption": "Junk in June",
            "width": 640,
            "height": 480,
            "lead": True,
            "source": [html.index(tag), html.index(tag) + len(tag)],
        }
    ]


@pytest.mark.parametrize(
    ("head", "wanted"), [("", [False, True, False]), ("<meta property=og:image content=/c.png>", [False, False, True])]
)
def test_the_lead_image_is_the_declared_one_or_the_first_large_one(read, head, wanted):
    html = f"{head}<p>Text<p><img src=a.jpg width=90><img src=b.jpg width=800><img src=c-300x200.jpg><p>More"
    assert [image["lead"] for image in read(html)["images"]] == wanted


def test_a_picture_between_the_headline_and_the_text_is_content(read):
    buttons = "<p>Junk button" * 8
    html = f"<article><h1>Junk headline</h1>{buttons}<div><img src=rye.jpg><p>Junk credit</div>{buttons}<p>Text"
    assert names(read(html, headline=0)) == ["rye.jpg"]


def test_an_object_is_an_image_only_if_it_shows_one(read):
    page = read("<p>Rye</p><object data=plan.svg></object><object data=game.swf></object><p>Oats")
    assert [image["url"] for image in page["images"]] == ["https://mill.example/news/plan.svg"]
