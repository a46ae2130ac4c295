"""Pairs tabs with their panels, and puts each label above its panel."""

import re
from itertools import islice

from crawler.core.dom import tree
from crawler.core.dom.parser import ElementNode
from crawler.core.dom.readings import Reading, Readings

_TABS = (
    "[role=tab],[data-toggle=tab],[data-bs-toggle=tab],[data-toggle=pill],[data-bs-toggle=pill],"
    ".tabbed-labels>label,.vp-code-group>.tabs>label,.tabs>:is(button,label),.nav-tabs a,.ui-tabs-nav a,"
    ":is(.tab-list,.tablist,.tab-nav,.tabs-nav,.tab-buttons,.tab-headers,.tab-bar,.tabs__list,ul.tabs)>*,"
    "[class*=tab-set]>label,.tabbed-set>label"
)
_HOLDER = re.compile(r"tabs|tabbed|tab-(?:set|list|nav|buttons|headers|bar)|tablist")
_PANELS = "[role=tabpanel],.tabbed-block,.tab-pane,.tab-panel,.tabpanel,.tabs__panel,.vp-code-group>.blocks>*"
# This is a panel, or else the holder of all panels.
_CONTENTS = ".tab-content,.tabcontent"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
# A row of tabs and its panels have an ancestor in common within so many levels.
_REACH = 4
# A label is a few words. A longer tab is a card, or an accordion's question, and is in its place already.
_LABEL_LENGTH = 60
# A long manual has a hundred rows of tabs. Each may search its parent, so with no limit the time would be quadratic.
_MAX_ROWS = 300
_LABEL, _PANEL = Reading("label"), Reading("panel")


def may_hold_tabs(classes: str) -> bool:
    return "tab" in classes and _HOLDER.search(classes) is not None


def arrange_tabs(candidates: list[ElementNode], targets: tree.Targets, readings: Readings) -> None:
    rows: dict[ElementNode, list[ElementNode]] = {}
    found = (tab for node in candidates for tab in ([node] if node.matches(_TABS) else node.select(_TABS)))
    for tab in dict.fromkeys(found):
        row = next((above for above in tree.ancestors(tab) if above.tag != "li"), None)
        if row is not None and not (tab.tag == "li" and tab.select_one(_TABS) is not None):
            rows.setdefault(row, []).append(tab)
    for row, tabs in islice(rows.items(), _MAX_ROWS):
        for tab, panel in _pairs(row, tabs, targets):
            if panel in readings or panel == tab or panel in tree.ancestors(tab) or tab in tree.ancestors(panel):
                continue
            readings[panel] = _PANEL
            if 0 < len(tree.words(tab)) <= _LABEL_LENGTH and panel.text.strip() and tree.parent(panel) is not None:
                readings[tab] = _LABEL
                panel.insert_before(tab)


def open_accordion(button: ElementNode, targets: tree.Targets, readings: Readings) -> None:
    """Show what the button of a heading folds away."""
    if button.attr("aria-expanded") and (panel := _named_panel(button, targets)) is not None:
        readings.setdefault(panel, _PANEL)


def _pairs(row: ElementNode, tabs: list[ElementNode], targets: tree.Targets) -> list[tuple[ElementNode, ElementNode]]:
    """A tab names its panel, or the panel names its tab, or they come in the same order, or by turns."""
    if named := [(tab, panel) for tab in tabs if (panel := _named_panel(tab, targets)) is not None]:
        return named
    for above in islice((row, *tree.ancestors(row)), _REACH):
        selector = _CONTENTS if above.select_one(_PANELS) is None else _PANELS
        if (first := above.select_one(selector)) is not None and first.parent is not None:
            panels = [node for node in tree.children(first.parent) if node.matches(selector)]
            by_id = {tree.attr(tab, "id"): tab for tab in tabs if tab.attr("id")}
            if named := [(by_id[key], p) for p in panels if (key := tree.attr(p, "aria-labelledby")) in by_id]:
                return named
            if len(tabs) == len(panels):
                return list(zip(tabs, panels, strict=True))
            break
    following = [(tab, tree.beside(tab)) for tab in tabs if tab.tag == "label"]
    return [(tab, panel) for tab, panel in following if type(panel) is ElementNode and panel.tag == "div"]


def _named_panel(tab: ElementNode, targets: tree.Targets) -> ElementNode | None:
    for name in _POINTERS:
        value = tree.attr(tab, name)
        if name != "href" or value.startswith("#"):
            panel = targets.get(value.removeprefix("#"))
            if panel is not None and panel.tag not in ("a", "input", "span", "h1", "h2", "h3", "h4"):
                return panel
    return None
