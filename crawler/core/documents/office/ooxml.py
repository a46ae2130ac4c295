"""Prepares DOCX, PPTX and XLSX for anydoc, which leaves out hidden rows, columns and sheets by itself."""

from collections.abc import Iterator
from functools import cache

from crawler.core.documents.office.package import Element, Package, every, name_of, remove, value
from crawler.core.documents.office.raised import DOWN, UP, marked
from crawler.core.documents.office.slides import Place, Shape, reorder

_OFF, _ON = ("0", "false", "off"), ("1", "true")
_MARKS = {"superscript": UP, "subscript": DOWN}
_TITLES = ("title", "ctrTitle")
# No chain of styles that a person has made is longer, and a broken one may be a circle.
_MAX_BASES = 20


def prepare_text(package: Package) -> None:
    main = package.first("", "officeDocument")
    sheet = package.tree(package.first(main, "styles"))
    styles = {value(style, "styleId"): style for style in every(sheet, "style")}
    usual = next((n for n, s in styles.items() if value(s, "default") in _ON and value(s, "type") == "paragraph"), None)

    @cache
    def styled(name: str | None) -> dict[str, str]:
        found: dict[str, str] = {}
        for _ in range(_MAX_BASES):
            if name and (style := styles.get(name)) is not None:
                found, name = _properties(style.find("{*}rPr")) | found, value(style.find("{*}basedOn"), "val")
        return found

    for part in main, *package.related(main, "footnotes", "endnotes").values():
        for paragraph in every(root := package.tree(part), "p"):
            around = styled(value(paragraph.find("{*}pPr/{*}pStyle"), "val") or usual)
            runs = [run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph]
            hidden = 0
            for run in runs:
                own = _properties(run.find("{*}rPr"))
                look = around | styled(own.get("rStyle")) | own
                if look.get("vanish", "0") not in _OFF:
                    # A field has to end where it does, or all that follows would be taken for its code.
                    run[:] = run.findall("{*}fldChar")
                    hidden += 1
                elif mark := _MARKS.get(look.get("vertAlign", "")):
                    _mark(run, mark)
            for box in [child for run in runs for child in run if child.find(".//{*}txbxContent") is not None]:
                # It would cut the sentence that anchors it.
                paragraph.append(holder := paragraph.makeelement(runs[0].tag))
                holder.append(box)
            if hidden == len(runs) > 0:
                # Its number is hidden with it.
                paragraph[:] = [child for child in paragraph if name_of(child) != "pPr"]
        for label in every(root, "docPr"):
            if label.get("hidden") in _ON and (drawing := label.getparent()) is not None:
                remove(drawing)
        _drop_unnamed_notes(root, package.tree(main))


def _properties(element: Element | None) -> dict[str, str]:
    found = () if element is None else element.iterchildren("{*}vanish", "{*}vertAlign", "{*}rStyle")
    return {name_of(child): value(child, "val") or "1" for child in found}


def _mark(run: Element, mark: str) -> None:
    for text in run.iterchildren("{*}t"):
        text.text = marked(text.text or "", mark)


def _drop_unnamed_notes(notes: Element, main: Element) -> None:
    """A note is hidden with its mark."""
    for kind in ("footnote", "endnote") if notes is not main else ():
        named = {value(mark, "id") for mark in every(main, f"{kind}Reference")}
        for note in (note for note in every(notes, kind) if value(note, "id") not in named):
            remove(note)


def prepare_sheets(package: Package) -> None:
    book = package.first("", "officeDocument")
    for part in package.related(book, "sharedStrings", "worksheet").values():
        for run in every(package.tree(part), "r") if b"vertAlign" in package.read(part) else ():
            _mark(run, _MARKS.get(_properties(run.find("{*}rPr")).get("vertAlign", ""), ""))


def prepare_slides(package: Package) -> None:
    deck = package.tree(main := package.first("", "officeDocument"))
    parts, size = package.related(main, "slide"), deck.find("{*}sldSz")
    for entry in every(deck, "sldId"):
        part = next((parts[str(name)] for key, name in entry.items() if "}" in str(key) and name in parts), "missing")
        if (slide := package.tree(part)).get("show") in _OFF:
            # anydoc refuses a deck that has no slide at all.
            slide[:] = []
            package.tree(package.first(part, "notesSlide"))[:] = []
            continue
        for run in (*every(slide, "r"), *every(package.tree(package.first(part, "notesSlide")), "r")):
            rise = (value(run.find("{*}rPr"), "baseline") or "").strip("0%")
            _mark(run, rise and (DOWN if rise[0] == "-" else UP))
        layout = package.first(part, "slideLayout")
        patterns = [package.tree(layout), package.tree(package.first(layout, "slideMaster"))]
        # What waits beside a slide may be moved onto it.
        is_still = size is not None and slide.find(".//{*}animMotion") is None
        for group in every(slide, "spTree", "grpSp"):
            reorder(list(_shown(group, patterns, size if is_still and name_of(group) == "spTree" else None)))


def _shown(group: Element, patterns: list[Element], size: Element | None) -> Iterator[Shape]:
    """Yield the shapes that have text, and remove those that are hidden or lie beside the slide."""
    for shape in [shape for shape in group if any((text.text or "").strip() for text in shape.iter("{*}t"))]:
        holder = shape.find("*/{*}nvPr/{*}ph")
        place = _place(shape) or (None if holder is None else _inherited(holder, patterns))
        if value(shape.find("*/{*}cNvPr"), "hidden") in _ON or (place and size is not None and _is_off(place, size)):
            remove(shape)
        else:
            yield Shape(shape, place, value(holder, "type") in _TITLES)


def _is_off(place: Place, size: Element) -> bool:
    width, height = (float(size.get(name) or "inf") for name in ("cx", "cy"))
    return place.left > width or place.top > height or place.left + place.width < 0 or place.top + place.height < 0


def _place(shape: Element) -> Place | None:
    corner, size = shape.find(".//{*}xfrm/{*}off"), shape.find(".//{*}xfrm/{*}ext")
    try:
        return Place(
            *(float(value(*pair) or "") for pair in ((corner, "x"), (corner, "y"), (size, "cx"), (size, "cy")))
        )
    except ValueError:
        return None


def _inherited(holder: Element, patterns: list[Element]) -> Place | None:
    """A placeholder stands where that of its number does in the layout, or that of its type in the master."""
    for pattern, key, usual in zip(patterns, ("idx", "type"), ("0", "body"), strict=True):
        for shape in every(pattern, "sp"):
            other = shape.find("*/{*}nvPr/{*}ph")
            if other is not None and other.get(key, usual) == holder.get(key, usual) and (place := _place(shape)):
                return place
    return None
