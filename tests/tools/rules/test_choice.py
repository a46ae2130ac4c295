"""Which rules are chosen, of several that get an example right."""

import crawler
from crawler.tools.rules.rules import Rule, Sample, learn_rules
from tests.web import prose


def page(number, body):
    return crawler.distill(f"<title>Sack {number}</title><main>{body}</main>", profile="verbatim")


def paragraphs(number, count):
    return "".join(f"<p>{prose(100 * number + n)}</p>" for n in range(count))


def usual(number):
    return page(number, f"{paragraphs(number, 4)}<div class=box><p class=afterword>{prose(-number - 1)}</p></div>")


def test_a_short_rule_that_guts_one_page_of_many_gives_way_to_a_longer_one():
    example = usual(0)
    wanted = [block.element.classes != "afterword" for block in example.document.blocks]
    boxed = Sample(page(20, f"<div class=box>{paragraphs(20, 5)}</div>"))
    others = [Sample(usual(number)) for number in range(1, 20)]

    assert learn_rules([Sample(example, wanted)], [*others, boxed]) == [Rule("p.afterword", keeps=False)]
