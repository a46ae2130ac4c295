from crawler.core.declared.microdata import microdata
from crawler.core.dom.document import Document


def test_items_nest_and_values_come_from_the_right_attribute():
    html = """<div itemscope itemtype="https://schema.org/Article">
        <p itemprop=author itemscope><a itemprop=name href=/ann>Ann <b>Lee</b></a></p>
        <h1 itemprop="name headline">Rye</h1><time itemprop=datePublished datetime=2024-05-01>May Day</time>
        <img itemprop=image src=rye.jpg></div><meta itemprop=genre content=Food>"""
    graph = microdata(Document(html))
    article, loose = graph.roots
    assert graph.of_type("article") == [article]
    assert list(graph.texts(article, "name", "headline", "author", "datePublished", "image")) == [
        *("Rye", "Rye", "Ann Lee", "2024-05-01", "rye.jpg")
    ]
    assert loose == {"genre": ["Food"]}
