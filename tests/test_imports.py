"""Imports point one way: core ← store ← crawl ← tools ← commands."""

import ast
import subprocess
import sys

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
