"""Which rules are learned, of several that get an example right."""

import pytest

import crawler
from crawler.core.content.rules import LayoutRules, apply_rules
from crawler.core.content.selection import KEPT
from crawler.tools.rules.examples import Example
from crawler.tools.rules.learning import Lesson, learn_rules
from crawler.tools.rules.trial import PageSample, Rule
from tests.web import prose

both_forms = pytest.mark.parametrize("is_whole", [False, True], ids=["marks", "text"])


def page(body, dropped=""):
    """All is kept but what the selector ``dropped`` matches, so that no model has a say."""
    found = crawler.distill(f"<title>Sack</title><body>{body}", profile="verbatim")
    if dropped:
        apply_rules(found.document, found.selection.reasons, [LayoutRules(drop=(dropped,))], (), ())
        # An engine that is in doubt gives no warning of a rule that overturns it.
        found.selection.scores = [0.55 if reason in KEPT else 0.45 for reason in found.selection.reasons]
    return found


def paragraphs(number, count):
    return "".join(f"<p>{prose(100 * number + n)}</p>" for n in range(count))


def taught(pages, *wrong, is_whole):
    """Turn some blocks of the first page. Give the rules, what they turn on each page, and what they leave wrong."""
    first, *others = samples = list(map(PageSample, pages))
    said = {block.index: not first.kept[block.index] for block in first.document.blocks if block.text in wrong}
    lesson = Lesson(first, (dict(enumerate(first.kept)) if is_whole else {}) | said, is_whole=is_whole)
    rules = learn_rules([lesson], others)
    keep, drop = (tuple(rule.selector for rule in rules if rule.keeps is way) for way in (True, False))
    turned, kept = [], []
    for one, sample in zip(pages, samples, strict=True):
        apply_rules(one.document, reasons := one.selection.reasons[:], [LayoutRules(keep=keep, drop=drop)], (), ())
        turned.append([b.text for b in one.document.blocks if (reasons[b.index] in KEPT) != sample.before[b.index]])
        kept.append({index for index, reason in enumerate(reasons) if reason in KEPT})
    return rules, turned, list(lesson.unmet(kept[0], len(rules)))


@both_forms
def test_a_short_rule_that_guts_one_page_of_many_gives_way_to_a_longer_one(is_whole):
    usual = "<main>{}<div class=box><p class=afterword>{}</p></div></main>"
    pages = [page(usual.format(paragraphs(n, 4), prose(-n - 1))) for n in range(20)]
    pages.append(page(f"<main><div class=box>{paragraphs(20, 5)}</div></main>"))
    assert taught(pages, prose(-1), is_whole=is_whole)[0] == [Rule("p.afterword", keeps=False)]


@both_forms
def test_two_small_blocks_of_a_long_article_get_their_rules(is_whole):
    body = "<article><p class=by>By Ann{0}</p>{1}<p>Thanks to Bob{0}</p>{2}</article>"
    pages = [page(body.format("", paragraphs(0, 90), paragraphs(1, 90)))]
    pages += [page(body.format(letter, paragraphs(2, 1), paragraphs(3, 1))) for letter in "ei"]
    _, turned, unmet = taught(pages, "By Ann", "Thanks to Bob", is_whole=is_whole)
    assert (turned, unmet) == ([["By Ann", "Thanks to Bob"], ["By Anne"], ["By Anni"]], [])


@both_forms
def test_keeping_a_price_takes_no_text_away_and_a_mark_changes_no_other_place(is_whole):
    """Most products have their text in another element than the example has, and the cards have prices too."""

    def product(number):
        text = f"<div class={'tabs' if number % 3 else 'short'}>{paragraphs(number, 2)}</div>"
        cards = "<div class=card><p class=price>£99</p></div>" * (number % 2)
        menu = f"<nav>{paragraphs(-1, 6)}</nav>"
        return page(f"{menu}<div class=summary><p class=price>£{number}</p></div>{text}{cards}", "nav, .price")

    rules, turned, _ = taught(list(map(product, range(12))), "£0", is_whole=is_whole)
    # A whole text also vouches for the rest of its page, which may outweigh what the engine doubts elsewhere.
    own = [[text for text in texts if not (is_whole and text == "£99")] for texts in turned]
    assert own == [[f"£{number}"] for number in range(12)]
    assert is_whole or rules == [Rule("div.summary", keeps=True)]


def test_a_place_that_holds_prose_on_other_pages_is_not_dropped_there():
    seconds = ["Share this post", prose(-1), "Share this post"]
    pages = [page(f"{paragraphs(n, 5)}<p class=second>{second}</p>") for n, second in enumerate(seconds)]
    assert taught(pages, "Share this post", is_whole=False)[1] == [["Share this post"], [], ["Share this post"]]


def test_a_rule_does_not_reveal_what_is_hidden():
    pages = [page(f"<p>{prose(n)}<p class=note>Note {n}<p class=note hidden>Secret", "p.note") for n in range(3)]
    rules, turned, _ = taught(pages, "Note 0", is_whole=False)
    assert turned[0] == ["Note 0"] and "Secret" not in turned[1] and rules != [Rule("p.note", keeps=True)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"<div>Loose words<p>{prose(1)}</p></div>", "no element holds that text without other text"),
        ("<p>Loose words<p>Between<p>Loose words", "each rule for that would also change other text"),
    ],
)
def test_a_mark_that_no_rule_can_meet_has_its_reason(body, cause):
    lesson = Lesson(sample := PageSample(page(body)), {0: False}, is_whole=False)
    assert learn_rules([lesson], []) == []
    ((text, given),) = lesson.unmet(range(len(sample.kept)), 0)
    assert text == "Loose words" and given.startswith(cause)


def test_a_text_is_found_on_a_short_page_that_has_its_lines_several_times():
    lines = "Rye", "Rye flour", "£4", "Rye flour", "£4", "£4 each", "In stock", "£4"
    found = page("".join(f"<p id=p{n}>{line}" for n, line in enumerate(lines)), "#p0, #p1, #p2, #p4, #p7")
    said = Example("", "Rye flour\n\n£4 each\n\nIn stock\n\n£4", (), "").said_of(found)
    assert [index for index, is_content in said.items() if is_content] == [3, 5, 6, 7]
