"""What Sitemill imports is declared, what is declared is used and pinned, and all of it is free to use."""

import ast
import re
import sys
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
OURS = {"crawler", "pipelines_config", "bench", "demo", "tests"}
# Only one of the two is imported, by the version of Python.
ZSTD = {"backports"} if sys.version_info >= (3, 14) else {"compression"}


def requirements(lines, extras=()):
    found = (Requirement(line) for line in lines if line and not line.startswith("#"))
    return {
        canonicalize_name(one.name): one
        for one in found
        if not one.marker or any(one.marker.evaluate({"extra": extra}) for extra in ("", *extras))
    }


def pinned(file):
    return requirements((ROOT / file).read_text().splitlines())


def with_theirs(lines):
    """Give the names of these requirements, of what they require, and so on."""
    seen, waiting = set(), list(requirements(lines).items())
    while waiting:
        name, one = waiting.pop()
        if (key := (name, *one.extras)) not in seen:
            seen.add(key)
            waiting += requirements(metadata.requires(name) or (), one.extras).items()
    return {name for name, *_ in seen}


def imported(*folders):
    """Give the distributions that the code imports, or looks up by name."""
    modules = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        modules.update(re.findall(r'(?:import_module|find_spec)\("(\w+)', text := path.read_text()))
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                modules.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    providers = metadata.packages_distributions()
    modules -= sys.stdlib_module_names | OURS | ZSTD
    return {canonicalize_name(providers.get(module, [module])[0]) for module in modules}


def test_the_package_imports_what_is_declared_and_nothing_else():
    assert imported("crawler") == set(requirements(PROJECT["dependencies"] + EXTRAS))


def test_the_tests_import_only_what_is_pinned():
    assert imported("tests", "demo") - {*pinned("requirements.txt"), *pinned("requirements-dev.txt")} == set()


def test_all_that_is_needed_at_run_time_is_pinned_within_its_range():
    pins = pinned("requirements.txt")
    assert set(pins) == with_theirs(PROJECT["dependencies"])
    for name, declared in requirements(PROJECT["dependencies"]).items():
        (pin,) = pins[name].specifier
        assert pin.version in declared.specifier, name


def test_no_dependency_is_under_the_gpl_or_closed_to_commerce():
    # PyTorch is under BSD terms. Only CI installs it, and what it requires depends on its build.
    for name in with_theirs(PROJECT["dependencies"] + [line for line in EXTRAS if not line.startswith("torch")]):
        fields = metadata.metadata(name)
        classifiers = [line for line in fields.get_all("Classifier", ()) if line.startswith("License")]
        # The free field may go on to quote the licences of bundled libraries.
        licence = " ".join([fields.get("License-Expression", ""), fields.get("License", "")[:100], *classifiers])
        assert re.search(r"MIT|BSD|Apache|MPL|PSF|ZPL|ISC", licence), (name, licence)
        assert not re.search(r"\bA?GPL|GNU (General|Affero)|-NC|non-?commercial", licence, re.I), (name, licence)
