"""Generated sites go through changes, outages and kills. No outage gets into the corpus, and every change does."""

import random
import time
import zlib
from collections import defaultdict

import pytest

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import records
from tests.store.outages.test_guard import NOTICE, OUTAGES, of, texts
from tests.web import Reply, page, prose, redirect

SITES, PAGES, ROUNDS = 5, 16, 4
# More would be most of the site, which only the user can accept.
MAX_LOSSES = 6
WITHDRAWN = "This article was withdrawn at the request of its author."
# A 404 or a permanent redirect of a few pages is no outage, and a cut body is not among the site's texts twice.
PARTIAL = {name: reply for name, reply in OUTAGES.items() if not name.startswith(("redirect", "http-404", "trunc"))}
PARTIAL |= {"http-500": Reply(status=500)}
del PARTIAL["outage of the home page"]


class Gazette:
    def __init__(self, serve, seed):
        self.chance, self.day, self.losses = random.Random(seed), 0, 0
        self.has_sitemap, self.has_etags = (self.chance.random() < 0.5 for _ in range(2))
        #: The articles' texts and days of change, and what other paths answer.
        self.articles, self.days, self.others, self.unlinked = {}, {}, {}, set()
        #: Every text that each path has had.
        self.truths = defaultdict(set, {"/": {prose("/")}})
        self.outage, self.kind, self.victims = None, None, None
        for number in range(PAGES):
            self.write(f"/p{number}", prose((seed, number)))
        self.site = serve({"*": self.answer, "/robots.txt": None})

    def write(self, path, text):
        self.articles[path], self.days[path] = text, self.day
        self.truths[path].add(text)

    def answer(self, hit):
        if self.outage is not None and (self.victims is None or hit.path in self.victims):
            return self.outage(hit) if callable(self.outage) else self.outage
        if hit.path == "/sitemap.xml" and self.has_sitemap:
            entry = "<url><loc>{}{}</loc><lastmod>2020-01-{:02}</lastmod></url>".format
            entries = (entry(self.site.url, path, 1 + self.days[path]) for path in self.linked())
            return f"<urlset>{''.join(entries)}</urlset>"
        if hit.path != "/" and hit.path not in self.articles:
            return self.others.get(hit.path)
        html = page("/", *self.linked()) if hit.path == "/" else page(hit.path, "/", text=self.articles[hit.path])
        etag = f'"{zlib.crc32(html.encode())}"' if self.has_etags else None
        return (
            Reply(status=304) if etag and hit.headers["If-None-Match"] == etag else Reply(html, headers={"ETag": etag})
        )

    def linked(self):
        return [path for path in self.articles if path not in self.unlinked]

    def pick(self, count):
        return self.chance.sample([path for path in self.linked() if self.articles[path] != WITHDRAWN], count)

    def change(self):
        self.day += 1
        for event in self.chance.sample(["edit", "rewrite", "add", "move", "unlink", "remove", "hide", "withdraw"], 4):
            (path,), fresh = self.pick(1), self.chance.random()
            if event in ("edit", "unlink"):
                self.write(path, f"{self.articles[path]} {prose(fresh, 1)}")
                self.unlinked |= {path} if event == "unlink" else set()
            elif event in ("rewrite", "add"):
                self.write(path if event == "rewrite" else f"/new{self.day}", prose(fresh))
            elif event == "move":
                self.write(f"/moved{self.day}", self.articles.pop(path))
                self.others[path] = redirect(f"/moved{self.day}", self.chance.choice((301, 302)))
            elif self.losses + (count := 3 if event == "withdraw" else 1) <= MAX_LOSSES:
                self.losses += count
                for path in self.pick(count):
                    self.write(path, WITHDRAWN) if event == "withdraw" else self.articles.pop(path)
                    self.others[path] = Reply(status=403) if event == "hide" else None

    def fail(self, known):
        """Only a whole site's outage comes twice. That of a few pages would then be the truth."""
        self.outage, extent = None, self.chance.choice(("none", "some", "all"))
        if extent == "all":
            self.kind, self.victims = self.chance.choice(sorted(OUTAGES)), None
            self.outage = OUTAGES[self.kind]
        elif extent == "some" and not self.kind:
            self.kind = self.chance.choice(sorted(PARTIAL))
            sound = [path for path in self.linked() if self.articles[path] != WITHDRAWN and path in known]
            self.outage, self.victims = PARTIAL[self.kind], self.chance.sample(sound, 3)
            self.days |= dict.fromkeys(self.victims, self.day)
        else:
            self.kind = None


@pytest.mark.parametrize("seed", [1])
def test_after_two_quiet_rounds_the_corpus_is_that_of_a_fresh_crawl(serve, scrapy, wait_until, seed):
    gazettes, chance = [Gazette(serve, f"{seed} {number}") for number in range(SITES)], random.Random(seed)
    given = {"seeds": ",".join(gazette.site.url for gazette in gazettes), "profile": "text", "RETRY_TIMES": 1}
    args, out = scrapy.crawl_args("site", "-L", "ERROR", **given), scrapy.crawl("site", **given).out

    def hits():
        return sum(len(gazette.site.hits) for gazette in gazettes)

    for _ in range(ROUNDS):
        before = texts(out)
        for gazette in gazettes:
            gazette.change()
            gazette.fail(of(gazette.site, before))
        wanted, process = hits() + chance.randint(1, SITES * PAGES // 2) * chance.randint(0, 2), scrapy.start(*args)
        wait_until(lambda wanted=wanted, process=process: hits() > wanted or process.poll() is not None)
        time.sleep(chance.random() / 10)
        process.kill()
        process.wait()
        done = scrapy(*args)
        assert (done.returncode in (0, 1), "Traceback" in done.stderr) == (True, False), done.stderr
        for gazette in gazettes:
            now = of(gazette.site, texts(out))
            assert {path: text for path, text in now.items() if text not in gazette.truths[path]} == {}, gazette.kind
            assert now.keys() >= gazette.articles.keys() & of(gazette.site, before).keys(), gazette.kind

    for gazette in gazettes:
        gazette.outage = None
    scrapy(*args)
    scrapy.crawl("site", **given)
    # A page that nothing links to stays while its server has it.
    known = [url for gazette in gazettes for path in gazette.unlinked if (url := gazette.site.url + path) in texts(out)]
    fresh = scrapy.crawl("site", **given | {"seeds": ",".join([given["seeds"], *known])}, out="fresh").out

    def corpus(folder):
        return {record["url"]: (record["title"], record["text"], record["warnings"]) for record in records(folder)}

    assert corpus(out) == corpus(fresh)
    assert not any(NOTICE in text for text in texts(out).values())
    assert list(Verification(out)) == []
