import pickle

from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import fingerprint
from crawler.crawl.workers.packed import Packed, PackedSiblings


def test_a_sibling_is_unpacked_once_however_often_it_crosses():
    rye, oats = (fingerprint(Document(f"<title>{name}</title><p>{name}")) for name in ("Rye", "Oats"))
    siblings = PackedSiblings((Packed.of(rye), Packed.of(oats)))
    first, second = (pickle.loads(pickle.dumps(siblings)) for _ in range(2))

    assert list(first) == [rye, oats]
    assert [sibling.title for sibling in first[1:]] == ["Oats"]
    assert first[0] is second[0]
    assert not PackedSiblings(())
