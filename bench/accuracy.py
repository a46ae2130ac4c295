"""Scores the content step beside other extractors, by cross-validation: no page meets a model that knows its host.

python -m bench.accuracy ../shared/data [pages] [news] [snippets] [sites] [siblings] [--models DIR]

Resiliparse and rs-trafilatura take part if they are installed.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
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
from urllib.parse import unquote, urlsplit

import crawler
from bench.gold import Result, mean_word_f1, page_types, shingle_f1, snippet_f1, word_f1
from crawler.core.page import Page
from crawler.tools.training.content import train
from crawler.tools.training.corpus import Sample, fold_of, read_corpus
from crawler.tools.training.examples import make_examples
from crawler.tools.training.practice import practice_samples

# More folds would score a little higher, since each model would see more of the hosts, and take longer.
FOLDS = 3
SETS = ("pages", "news", "snippets", "sites")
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


class Bench:
    def __init__(self, data: Path, models: Path) -> None:
        self.data, self.models = data, models
        self.sets = {name: read_corpus([data / name]) for name in SETS}

    def train(self) -> None:
        """Train a model without each fold of hosts, unless the folder has it already."""
        missing = [fold for fold in range(FOLDS) if not (self.models / f"{fold}.toml").exists()]
        examples = make_examples(sample for name in SETS for sample in self.sets[name]) if missing else []
        for fold in missing:
            others = [example for example in examples if fold_of(example.sample.host, FOLDS) != fold]
            model = train(others, make_examples(practice_samples()), partial(print, f"Fold {fold}:", file=sys.stderr))
            model.save(self.models / f"{fold}.npz")
            (self.models / f"{fold}.toml").write_text(f'extends = "text"\n[content]\nmodel = "{fold}.npz"\n')

    def pages(self) -> Iterator[Line]:
        samples, types = self.sets["pages"], page_types(self.data / "pages")
        records = [self._distill(sample).to_dict() for sample in samples]
        systems = {"sitemill": [(s, r["text"]) for s, r in zip(samples, records, strict=True)], **_peers(samples)}
        for name, results in systems.items():
            kinds = sorted(set(types.values()))
            by_type = {kind: mean_word_f1(r for r in results if types[Path(r[0].source)] == kind) for kind in kinds}
            yield name, {"f1": mean_word_f1(results), **by_type}
        confidences = [record["confidence"] for record in records]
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

    def sites(self) -> Iterator[Line]:
        """Sitemill crawls each site on loopback, and a page that it misses scores nothing."""
        samples = self.sets["sites"]
        crawled = [result for pages in _by_host(samples).values() for result in self._crawl(pages)]
        for name, results in {"sitemill": crawled, **_peers(samples)}.items():
            scores = _site_scores(results)
            yield name, {"f1": mean(scores.values()), **scores}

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

    def _crawl(self, samples: list[Sample]) -> list[Result]:
        folder = self.data / "sites" / samples[0].host
        start = json.loads((folder / "site.json").read_bytes())["start"]
        with (
            ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server,
            TemporaryDirectory() as out,
        ):
            Thread(target=server.serve_forever, daemon=True).start()
            command = [sys.executable, "-m", "scrapy", "crawl", "site", "-L", "ERROR", "-s", "DOWNLOAD_DELAY=0"]
            command += ["-a", f"seeds=http://127.0.0.1:{server.server_port}/{start}", "-a", f"out={out}"]
            subprocess.run([*command, "-a", f"profile={self._profile(samples[0])}"], check=True, stdout=sys.stderr)
            server.shutdown()
            lines = [line for part in Path(out).glob("pages-*.jsonl") for line in part.read_bytes().splitlines()]
        paths = {folder / unquote(urlsplit(r["url"]).path)[1:]: r["text"] for r in map(json.loads, lines)}
        texts = {path / "index.html" if path.is_dir() else path: text for path, text in paths.items()}
        return [(sample, texts.get(Path(sample.source), "")) for sample in samples]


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
    suites = [*SETS, "siblings"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="*", default=suites)
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep the folds' models here for another run")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(suites):
        parser.error(f"no suite {min(unknown)!r}; there are: {', '.join(suites)}")
    with TemporaryDirectory() as scratch:
        bench = Bench(options.data, options.models or Path(scratch))
        bench.models.mkdir(parents=True, exist_ok=True)
        bench.train()
        for suite in options.suites:
            for name, figures in getattr(bench, suite)():
                rounded = {key: round(value, 4) for key, value in figures.items()}
                print(json.dumps({"suite": suite, "of": name} | rounded), flush=True)


if __name__ == "__main__":
    main()
