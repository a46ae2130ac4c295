import re
from collections.abc import Sequence
from dataclasses import make_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import pytest

from crawler import SitemillError
from crawler.core.validation import arguments_for


def options(hint, **table):
    return arguments_for(make_dataclass("Own", [("size", hint)]), table, "own", [Path("/mill")])


@pytest.mark.parametrize(
    ("hint", "given", "taken"),
    [
        (float, 1, 1.0),
        (str, " a ", " a "),
        (list[str], "a", ["a"]),
        (tuple[dict[str, Any], ...], {"a": 1}, ({"a": 1},)),
        (Literal["fine", "coarse"] | None, " Fine", "fine"),
        (dict[str, Path | tuple[str, ...]], {"a": "a.txt", "b": ["b"]}, {"a": Path("/mill/a.txt"), "b": ("b",)}),
        (Annotated[Path | list[int], "a note"], 3, [3]),
        (Sequence[str], ["a"], ["a"]),
        (re.Pattern, "a+", "a+"),
        ("NotImported", 1, 1),
    ],
)
def test_an_option_becomes_the_declared_type(hint, given, taken):
    assert repr(options(hint, size=given)["size"]) == repr(taken)


@pytest.mark.parametrize(
    ("hint", "table", "message"),
    [
        (int, {"size": True}, "own.size must be a whole number, not True"),
        (int | Path, {"size": 1.5}, "own.size must be a whole number or a path, not 1.5"),
        (dict[str, int], {"size": 1}, "own.size must be a table, not 1"),
        (int, {"sise": 1}, "unknown own option 'sise'; did you mean 'size'?"),
        (int, {}, "own.size is missing"),
    ],
)
def test_a_fault_is_named(hint, table, message):
    with pytest.raises(SitemillError, match=re.escape(message)):
        options(hint, **table)
