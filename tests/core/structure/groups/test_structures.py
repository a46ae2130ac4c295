import pytest

from crawler.core.errors import ProfileError
from tests.mining import columns, mine, table


def three(form):
    return "".join(form.replace("#", str(number)) for number in (1, 2, 3))


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (table(("a", 1), ("b", 2), header=("Name", "Count")), "data-table"),
        ('<figure><img src="a.png"><figcaption>A wren</figcaption></figure>', "image-with-caption"),
        ('<div class="wp-caption"><img src="a.png"><p class="wp-caption-text">A wren</p></div>', "image-with-caption"),
        (
            '<nav aria-label="Breadcrumb"><ol>' + three('<li><a href="/#">Level #</a></li>') + "</ol></nav>",
            "breadcrumbs",
        ),
        ('<div class="breadcrumb">' + three('<a href="/#">Level #</a> » ') + "</div>", "breadcrumbs"),
        (three('<div class="tile"><img src="#.png"><h3>Mug #</h3><p>£#.50</p></div>'), "product-grid"),
        (
            three('<div class="post bg1"><dl><dt>user#</dt></dl><div class="postbody">Reply #</div></div>'),
            "forum-posts",
        ),
        (
            three('<div class="topic-post"><b class="username">user#</b><div class="cooked">Reply #</div></div>'),
            "forum-posts",
        ),
        ('<ol class="commentlist">' + three("<li><cite>user#</cite><p>Well said #</p></li>") + "</ol>", "comments"),
        (three('<div class="node node-teaser"><h2>Story #</h2><p>It began on day #</p></div>'), "posts"),
        (three('<div class="blog-item"><h2>Story #</h2><p>It began on day #</p></div>'), "posts"),
        (three('<div class="thing"><h2>Thing #</h2><p>About thing #</p></div>'), "list"),
    ],
)
def test_kinds(source, kind):
    assert [group["kind"] for group in mine(source)["groups"]] == [kind]


def test_an_image_and_its_caption_are_fields():
    (group,) = mine('<figure><img src="a.png"><figcaption>A wren</figcaption></figure>')["groups"]
    assert columns(group) == {"image": [""], "caption": ["A wren"]}
    assert group["fields"][0]["values"][0]["url"] == "https://example.com/a.png"


@pytest.mark.parametrize("rule", ['records = "div.job"', "records = '//div[h2]'", 'types = ["date"]'])
def test_a_users_structure_comes_first(rule):
    source = three('<div class="post job"><h2>Job #</h2><p># May 2024</p></div>')
    assert mine(source, f'[[groups.structures]]\nkind = "jobs"\n{rule}')["groups"][0]["kind"] == "jobs"


def test_a_users_structure_can_make_a_group_of_single_values():
    page = mine(
        three('<i class="tag">tag #</i> '), '[[groups.structures]]\nkind = "tags"\nrecords = ".tag"\nalways = true'
    )
    assert [record["text"] for record in page["groups"][0]["records"]] == ["tag 1", "tag 2", "tag 3"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('records = "p"', "needs a kind"),
        ('kind = "x"', "needs a selector"),
        ('kind = "x"\nrecords = "p["', "not a valid CSS or XPath"),
        ('kind = "x"\nrecord = "p"', "no key 'record'"),
        ('kind = "x"\ntypes = "date"', "must be a list"),
    ],
)
def test_a_bad_structure_names_its_cause(entry, cause):
    with pytest.raises(ProfileError, match=cause):
        mine("", f"[[groups.structures]]\n{entry}")
