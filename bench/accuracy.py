"""Scores the content step beside other extractors, by cross-validation: no page meets a model that knows its host.

python -m bench.accuracy DATA [pages] [news] [articles] [languages] [snippets] [sites] [teaching] [siblings]
    [--models DIR] [--every N]

No model is trained on the set of languages. Resiliparse and rs-trafilatura take part if they are installed.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import correlation, mean
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.parse import unquote, urlsplit

from scipy.stats import spearmanr

import crawler
from bench.arguments import suite_parser
from bench.gold import Result, mean_word_f1, page_types, shingle_f1, snippet_f1, word_f1
from crawler.core.declared.site_name import letters
from crawler.core.page import Page
from crawler.store.records.reader import records
from crawler.tools.analysis.health import health_of
from crawler.tools.rules.teach import teach
from crawler.tools.training.content import train
from crawler.tools.training.corpus import Sample, fold_of, read_corpus
from crawler.tools.training.examples import make_examples, practice_examples

# More folds would score a little higher, since each model would see more of the hosts, and take longer.
FOLDS = 3
SETS = ("pages", "news", "snippets", "articles", "sites")
_EXAMPLES = 3
# The model was developed without a look at the errors on the last of so many parts of the sites.
_PARTS = 4
CONFIDENCE_BANDS = (0.0, 0.7, 0.8, 0.9, 0.95)

_PEERS: dict[str, Callable[[str, str | None], str | None]] = {
    "trafilatura": lambda html, url: import_module("trafilatura").extract(html, url=url, include_comments=False),
    "resiliparse": lambda html, _: import_module("resiliparse.extract.html2text").extract_plain_text(
        html, main_content=True, alt_texts=False
    ),
    "rs_trafilatura": lambda html, url: import_module("rs_trafilatura").extract(html, url=url).main_content,
}

#: What was measured, and its figures.
Line = tuple[str, dict[str, float]]
#: A site's records, by the file of their page.
Records = dict[Path | str, dict[str, Any]]


class Bench:
    def __init__(self, data: Path, models: Path, every: int) -> None:
        self.data, self.models, self.every = data, models, every
        self.sets = {name: read_corpus([data / name]) for name in (*SETS, "languages")}
        self.sites_facts = {path.parent.name: json.loads(path.read_bytes()) for path in data.glob("sites/*/site.json")}

    def train(self) -> None:
        """Train a model without each fold of hosts, unless the folder has it already."""
        missing = [fold for fold in range(FOLDS) if not (self.models / f"{fold}.toml").exists()]
        samples = [sample for name in SETS for sample in self.sets[name]]
        examples, practice = (make_examples(samples), practice_examples()) if missing else ([], [])
        for fold in missing:
            others = [example for example in examples if fold_of(example.sample.host, FOLDS) != fold]
            model = train(others, practice, partial(print, f"Fold {fold}:", file=sys.stderr))
            model.save(self.models / f"{fold}.npz")
            (self.models / f"{fold}.toml").write_text(f'extends = "text"\n[content]\nmodel = "{fold}.npz"\n')

    def pages(self) -> Iterator[Line]:
        samples, types = self.sets["pages"], page_types(self.data / "pages")
        found = [self._distill(sample).to_dict() for sample in samples]
        systems = {"sitemill": [(s, r["text"]) for s, r in zip(samples, found, strict=True)], **_peers(samples)}
        for name, results in systems.items():
            kinds = sorted(set(types.values()))
            by_type = {kind: mean_word_f1(r for r in results if types[Path(r[0].source)] == kind) for kind in kinds}
            yield name, {"f1": mean_word_f1(results), **by_type}
        confidences = [record["confidence"] for record in found]
        scores = [word_f1(text, sample.text or "") for sample, text in systems["sitemill"]]
        yield "confidence", {"correlation": correlation(confidences, scores)}
        for low, high in zip(CONFIDENCE_BANDS, (*CONFIDENCE_BANDS[1:], 2), strict=True):
            if band := [i for i, confidence in enumerate(confidences) if low <= confidence < high]:
                figures = {name: mean_word_f1(results[i] for i in band) for name, results in systems.items()}
                yield (
                    f"confidence from {low}",
                    {"pages": len(band), "mean": mean(confidences[i] for i in band)} | figures,
                )

    def news(self) -> Iterator[Line]:
        samples = self.sets["news"]
        paired = self._with_siblings(samples, 5)
        for name, results in {"sitemill": self._alone(samples), **_peers(samples)}.items():
            some = paired if name == "sitemill" else [r for r in results if any(r[0] is other for other, _ in paired)]
            yield name, {"f1": shingle_f1(results), "with_siblings": shingle_f1(some)}

    def snippets(self) -> Iterator[Line]:
        samples = self.sets["snippets"]
        for name, results in {"sitemill": self._alone(samples), **_peers(samples)}.items():
            yield name, {"f1": snippet_f1(results)}

    def articles(self) -> Iterator[Line]:
        samples = self.sets["articles"]
        for name, results in {"sitemill": self._alone(samples), **_peers(samples)}.items():
            yield name, {"f1": mean_word_f1(results)}

    def languages(self) -> Iterator[Line]:
        samples = self.sets["languages"]
        yield (
            "sitemill",
            {"f1": mean_word_f1(self._alone(samples)), "with_siblings": mean_word_f1(self._with_siblings(samples, 5))},
        )
        yield from ((name, {"f1": mean_word_f1(results)}) for name, results in _peers(samples).items())

    def sites(self) -> Iterator[Line]:
        """Sitemill crawls each site on loopback, and a page that it misses scores nothing."""
        crawled, clean, doubts = {}, [], []
        for name, samples in _by_host(self.sets["sites"]).items():
            with TemporaryDirectory() as folder:
                found = self._crawl(name, self._profile(samples[0]), out := Path(folder, "out"))
                doubts.append(health_of(out)[0]["doubt"])
            crawled[name] = _score(found, samples)
            clean.append(_clean(found, samples))
        yield "sitemill", {"clean": mean(clean), **self._by_kind(crawled)}
        yield "doubt", {"rank_correlation": -float(spearmanr(doubts, list(crawled.values()))[0])}
        yield from ((name, self._by_kind(_site_scores(found))) for name, found in _peers(self.sets["sites"]).items())

    def teaching(self) -> Iterator[Line]:
        """Each site is crawled, and then taught three of its pages, drawn by chance. They are not scored."""
        untaught, taught = {}, {}
        for name, samples in list(_by_host(self.sets["sites"]).items())[:: self.every]:
            with TemporaryDirectory() as folder:
                first = self._crawl(name, self._profile(samples[0]), out := Path(folder, "out"))
                chosen = Random(0).sample([sample for sample in samples if sample.source in first], _EXAMPLES)
                rows = (json.dumps({"url": first[sample.source]["url"], "text": sample.text}) for sample in chosen)
                (examples := Path(folder, "examples.jsonl")).write_text("\n".join(rows))
                teach(out, examples, profile := Path(folder, "taught.toml"))
                second = self._run(name, "warc", f"path={out}", profile, Path(folder, "taught"))
            rest = [sample for sample in samples if sample not in chosen]
            untaught[name], taught[name] = _score(first, rest), _score(second, rest)
        yield "before", self._by_kind(untaught)
        yield "after", self._by_kind(taught)

    def _by_kind(self, scores: dict[str, float]) -> dict[str, float]:
        kinds = defaultdict[str, list[float]](list)
        for site, score in scores.items():
            kinds[self.sites_facts[site]["kind"]].append(score)
            kinds["put aside"] += [score] * (fold_of(site, _PARTS) == _PARTS - 1)
        means = {kind: mean(found) for kind, found in sorted(kinds.items()) if found}
        return {"f1": mean(scores.values()), "worst": min(scores.values()), **means, **scores}

    def siblings(self) -> Iterator[Line]:
        """The same pages, those whose host has others, with at most so many of those."""
        for count in (0, 1, 5):
            pages, news, sites = (self._with_siblings(self.sets[name], count) for name in ("pages", "news", "sites"))
            figures = {"pages": mean_word_f1(pages), "news": shingle_f1(news)}
            yield f"{count} siblings", figures | {"sites": mean(_site_scores(sites).values())}

    def _profile(self, sample: Sample) -> Path:
        return self.models / f"{fold_of(sample.host, FOLDS)}.toml"

    def _distill(self, sample: Sample, *siblings: Sample) -> Page:
        return crawler.distill(sample.html(), sample.url, [s.html() for s in siblings], self._profile(sample))

    def _alone(self, samples: list[Sample]) -> list[Result]:
        return [(sample, self._distill(sample)["text"]) for sample in samples]

    def _with_siblings(self, samples: list[Sample], count: int) -> list[Result]:
        random = Random(0)
        return [
            (sample, self._distill(sample, *random.sample(others, min(count, len(others))))["text"])
            for pages in _by_host(samples).values()
            for sample in pages
            if (others := [other for other in pages if other is not sample])
        ]

    def _crawl(self, site: str, profile: Path, out: Path) -> Records:
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=self.data / "sites" / site)) as server:
            Thread(target=server.serve_forever, daemon=True).start()
            seeds = f"seeds=http://127.0.0.1:{server.server_port}/{self.sites_facts[site]['start']}"
            found = self._run(site, "site", seeds, profile, out)
            server.shutdown()
        return found

    def _run(self, site: str, spider: str, argument: str, profile: Path, out: Path) -> Records:
        command = [sys.executable, "-m", "scrapy", "crawl", spider, "-L", "ERROR", "-s", "DOWNLOAD_DELAY=0"]
        command += ["-a", argument, "-a", f"out={out}", "-a", f"profile={profile}"]
        subprocess.run(command, check=True, stdout=sys.stderr)
        paths = {self.data / "sites" / site / unquote(urlsplit(r["url"]).path)[1:]: r for r in records(out)}
        return {path / "index.html" if path.is_dir() else path: record for path, record in paths.items()}


def _score(found: Records, samples: list[Sample]) -> float:
    """Gold texts disagree on the headline, so each page is scored with it or without, whichever is better."""
    pairs = ((found.get(sample.source, {"title": "", "text": ""}), sample.text or "") for sample in samples)
    return mean(max(word_f1(r["text"], gold), word_f1(f"{r['title'] or ''} {r['text']}", gold)) for r, gold in pairs)


def _clean(found: Records, samples: list[Sample]) -> float:
    """Give the share of pages with no line that half of the site's records have, and that their gold text lacks."""
    lines = {file: set(map(letters, record["text"].split("\n"))) for file, record in found.items()}
    counts = Counter(line for page in lines.values() for line in page)
    usual = {line for line, count in counts.items() if 2 * count >= len(lines)}
    return mean(all(line in letters(s.text or "") for line in usual & lines.get(s.source, set())) for s in samples)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def _peers(samples: list[Sample]) -> dict[str, list[Result]]:
    installed = {name: extract for name, extract in _PEERS.items() if find_spec(name)}
    return {name: [(s, extract(s.html(), s.url) or "") for s in samples] for name, extract in installed.items()}


def _by_host(samples: list[Sample]) -> dict[str, list[Sample]]:
    hosts = defaultdict[str, list[Sample]](list)
    for sample in samples:
        hosts[sample.host].append(sample)
    return hosts


def _site_scores(results: list[Result]) -> dict[str, float]:
    hosts = sorted({sample.host for sample, _ in results})
    return {host: mean_word_f1(result for result in results if result[0].host == host) for host in hosts}


def main() -> None:
    parser = suite_parser(__doc__, [*SETS, "languages", "teaching", "siblings"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="teach only every Nth site")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep the folds' models here for another run")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(options.data, options.models or Path(scratch), options.every)
        bench.models.mkdir(parents=True, exist_ok=True)
        bench.train()
        for suite in options.suites:
            for name, figures in getattr(bench, suite)():
                rounded = {key: round(value, 4) for key, value in figures.items()}
                print(json.dumps({"suite": suite, "of": name} | rounded), flush=True)


if __name__ == "__main__":
    main()
