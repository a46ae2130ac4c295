from crawler.core.content.types.model import TYPES
from crawler.tools.training.corpus import Sample
from crawler.tools.training.types import described, train


def test_the_fit_learns_what_several_hosts_agree_on(tmp_path):
    def sample(number, kind):
        name = {"forum": "heron", "service": "otter"}[kind]
        (file := tmp_path / f"{kind}{number}.html").write_text(f"<div class={name}><p>Page {number} of the mill.</div>")
        return Sample(file, None, f"host{number}", None, page_type=kind)

    pages = described(sample(number, kind) for number in range(7) for kind in ("forum", "service"))
    model = train(pages[:-2])
    assert [TYPES[model.scores(page.features).argmax()] for page in pages[-2:]] == ["forum", "service"]
