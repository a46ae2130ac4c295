from random import Random

from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import fingerprint
from crawler.core.layout.template.template import template_for
from tests.web import prose


def test_the_siblings_that_a_record_names_give_the_same_template_again():
    def page(chance):
        texts = [prose(number)[:length] for number, length in enumerate((20, 30, 60, 90, 200)) if chance.random() < 0.6]
        return fingerprint(Document(f"<title>Shop</title><p>Welcome<p>{'<p>'.join(texts)}"))

    for seed in range(200):
        chance = Random(seed)
        own, *siblings = (page(chance) for _ in range(7))
        template = template_for(own, siblings)
        assert template_for(own, template.siblings) == template, seed
