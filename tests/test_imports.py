"""Imports point one way: core ← store ← crawl ← tools ← commands."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from itertools import accumulate

import pytest

from tests.conftest import ROOT

PACKAGES = ("core", "store", "crawl", "tools", "commands")
NETWORK = ("scrapy", "twisted", "socket", "http", "urllib.request", "sqlite3")


def imported_by(path):
    """Imports in functions and those for type checking count too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


FILES = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("crawler/**/*.py")}
IMPORTS = {module: set(imported_by(path)) for module, path in FILES.items()}


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def module_of(name):
    """Give the file that an imported name stands in."""
    return next((module for module in (name, f"{name}.__init__") if module in FILES), None) or module_of(
        name.rpartition(".")[0]
    )


def nodes_of(module, kind):
    return [node for node in ast.walk(ast.parse(FILES[module].read_text())) if isinstance(node, kind)]


def imports_of(package):
    return {(module, name) for module, names in IMPORTS.items() if within(module, [package]) for name in names}


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_those_below_it(package):
    allowed = [f"crawler.{below}" for below in PACKAGES[: PACKAGES.index(package) + 1]]
    ours = {(module, name) for module, name in imports_of(f"crawler.{package}") if within(name, ["crawler"])}
    assert ours
    assert {(module, name) for module, name in ours if not within(name, allowed)} == set()


def test_core_has_no_network_and_no_ledger():
    assert {(module, name) for module, name in imports_of("crawler.core") if within(name, NETWORK)} == set()


def test_the_parser_and_its_nodes_stay_inside_dom():
    outside = [module for module in FILES if not within(module, ["crawler.core.dom"])]
    parser = ["turbohtml", "crawler.core.dom.parser"]
    assert {(module, name) for module in outside for name in IMPORTS[module] if within(name, parser)} == set()
    # The parser's types must not come in through another module of dom either.
    private = {"_node", "_by_node", "ElementNode", "TextNode"}
    for module in outside:
        nodes = ast.walk(ast.parse(FILES[module].read_text()))
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        assert private.isdisjoint(used | {name.rpartition(".")[2] for name in IMPORTS[module]}), module


def test_distill_needs_no_scrapy():
    script = "import crawler, sys; crawler.distill('<p>Rye.', profile='full'); print('scrapy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"


def test_no_level_has_a_circle():
    """Each import counts at the level where the two modules part ways, as one between two members of a package."""
    graph = defaultdict(set)
    for module, names in IMPORTS.items():
        for name in (name for name in names if within(name, ["crawler"])):
            ways = (accumulate(one.split("."), "{}.{}".format) for one in (module, module_of(name)))
            if parting := next(((own, other) for own, other in zip(*ways, strict=False) if own != other), None):
                graph[parting[0]].add(parting[1])
    assert "crawler.core.dom" in graph["crawler.core.content"]
    TopologicalSorter(graph).prepare()


def test_sql_stays_inside_store():
    """Fragments count too, which are given to the ledger's methods or to the queue's ``tasks``."""
    statement = re.compile(
        r"\b(?:SELECT|INSERT|REPLACE|DELETE|UPDATE|CREATE|PRAGMA)\b.*\b(?:FROM|INTO|SET|TABLE)\b", re.S
    )
    fragment = re.compile(r"(?:ledger|queue)\)?\.(?:run|run_many|row|value|walk|define)\(|queue\)?\.tasks\(")
    with_sql = {
        module
        for module, path in FILES.items()
        if any(within(name, ["sqlite3"]) for name in IMPORTS[module])
        or fragment.search(path.read_text().lower())
        or any(statement.search(str(node.value)) for node in nodes_of(module, ast.Constant))
    }
    assert "crawler.store.ledger.queue" in with_sql
    assert {module for module in with_sql if not within(module, ["crawler.store"])} == set()


def test_one_place_settles_a_task():
    writers = {module for module, path in FILES.items() if re.search(r"UPDATE queue SET state", path.read_text())}
    assert writers == {"crawler.store.ledger.queue"}
    ending = re.compile(r"queue\)?\.(?:settle\w*|again|seems_gone|forget)\(")
    callers = {module for module, path in FILES.items() if ending.search(path.read_text().lower())}
    # The corrections end no task. They revise, between done and duplicate, how one has ended.
    assert callers == {"crawler.crawl.frontier.settler", "crawler.store.duplicates.corrections"}


def test_a_worker_needs_no_scrapy():
    modules = "crawler.crawl.workers.child, crawler.crawl.workers.converting, crawler.tools.service.jobs"
    script = f"import sys, {modules}; print('scrapy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"
