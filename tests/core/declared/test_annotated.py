import pytest

from crawler.core.declared import annotated as kinds
from crawler.core.dom.document import Document

PAGE = """<html lang=en><link rel="Canonical" href=/a><link rel=license href=/l><link rel=next href=/2><link rel=up>
<div itemscope><b itemprop=datePublished>1</b><i itemprop=dateCreated>2</i></div><p lang=de publisher=Mill>Ja</p>
<time>3</time><relative-time>4</relative-time><abbr class=timeago source_organization=Mill>5</abbr>
<a rel="nofollow prev">6</a><a rel=previous>7</a><a rel=LICENSE>8</a><figure><a rel=license>9</a></figure>"""


@pytest.mark.parametrize("name", [name for name in vars(kinds) if name.isupper() and name[0] != "_"])
def test_the_shared_search_finds_what_a_search_of_its_own_does(name):
    document, kind = Document(PAGE), getattr(kinds, name)
    assert kinds.annotated(document, kind) == document.select(kind) != []
