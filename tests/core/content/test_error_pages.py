import pytest

import crawler

NAV = "<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>"
PROSE = "A server says this when it has no page at the address that a browser asked for, and it should say so plainly. "


def distill(title, body):
    return crawler.distill(f"<title>{title}</title>{NAV}<main>{body}</main>", profile="text")


@pytest.mark.parametrize(
    ("title", "body", "warning"),
    [
        ("Page not found | The Mill", "<h1>Oops!</h1><p>Try the search.", "soft-404"),
        ("The Mill", "<h1>404</h1><p>Try the search.", "soft-404"),
        ("The Mill", "<p>Sorry, the page you were looking for doesn’t exist.", "soft-404"),
        ("The Mill", "<h1>Oops! That page can’t be found.</h1><p>Maybe try a search?", "soft-404"),
        ("Mühle", "<h1>Seite nicht gefunden</h1><p>Zurück zur Startseite.", "soft-404"),
        ("水車", "<h1>お探しのページは見つかりませんでした</h1>", "soft-404"),
        ("Just a moment...", "<p>Enable JavaScript and cookies to continue", "block-page"),
        ("Attention Required! | Shield", "<h1>Sorry, you have been blocked</h1>", "block-page"),
        ("Access Denied", "<h1>Access Denied</h1>You don't have permission to access this server.", "block-page"),
        ("The Mill", "<p>Please verify you are a human to continue.", "block-page"),
        ("Maintenance", "<h1>We’ll be back soon!</h1><p>We are performing some maintenance.", "block-page"),
        ("Database Error", "<h1>Error establishing a database connection</h1>", "block-page"),
        ("The Mill", "<h1>Error 1020: access denied</h1>", "block-page"),
    ],
)
def test_a_page_that_poses_as_content_is_named_and_not_trusted(title, body, warning):
    record = distill(title, body)
    assert (record["warnings"], record["confidence"]) == (["no-sibling", warning], 0)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("404 Not Found", f"<h1>404 Not Found</h1><p>{PROSE * 5}<p>{PROSE * 6}"),
        ("The Peugeot 404", "<h1>The Peugeot 404</h1><p>It was built from 1960."),
        ("Maintenance", "<h1>Maintenance</h1><p>Grease the wheel's bearings once a month."),
        ("Forbidden fruit", "<h1>Forbidden fruit</h1><p>The miller's apples were not found until May."),
        ("Blue kettle", "<h1>Blue kettle</h1><p>Availability: not available<p>It holds two litres, and whistles."),
        ("Access denied: no path", "<h1>Access denied: no path</h1><p>The council has closed the way to the mill."),
    ],
)
def test_a_page_that_only_speaks_of_such_things_has_no_warning(title, body):
    assert distill(title, body)["warnings"] == ["no-sibling"]


def test_a_block_page_is_no_sibling():
    blocked = f"<h1>Access denied</h1><p>Ask the miller.<footer>{PROSE * 10}</footer>"
    assert "no-sibling" in crawler.distill(f"<p>{PROSE}", siblings=[blocked], profile="text")["warnings"]
