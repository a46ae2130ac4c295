"""Imports point one way: dom ← extract ← pipelines ← the Scrapy parts."""

import ast
import subprocess
import sys

import pytest

from tests.conftest import ROOT

#: Modules that stand below all layers.
BASE = ("crawler.errors", "crawler.textfile", "crawler.version")
ALLOWED = {
    "dom": ("crawler.dom", *BASE),
    "extract": ("crawler.dom", "crawler.extract", *BASE),
    "pipelines": ("crawler.dom", "crawler.extract", "crawler.pipelines", "crawler.page", *BASE),
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", ALLOWED)
def test_a_layer_imports_only_those_below_it(layer):
    # Export is a plain Scrapy pipeline, which writes through the run.
    paths = [path for path in (ROOT / "crawler" / layer).rglob("*.py") if path.name != "export.py"]
    found = {name for path in paths for name in imported_by(path) if name.startswith(("crawler", "scrapy", "twisted"))}
    assert found
    assert {name for name in found if not name.startswith(ALLOWED[layer])} == set()


def test_distill_needs_no_scrapy():
    script = "import crawler, sys; crawler.distill('<p>Rye.', profile='full'); print('scrapy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"
