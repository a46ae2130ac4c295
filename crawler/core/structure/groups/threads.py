"""Flattens a thread, whose replies are nested in or between the posts that they answer."""

import re
from bisect import bisect_left, bisect_right
from itertools import islice, pairwise

from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.groups.model import Group, Record
from crawler.core.structure.groups.runs import record_of

# A reply must be this much like the post that it answers, since one class can serve both a post and a part of it.
_REPLY_LIKENESS = 0.6
# Themes stop indenting after about five replies, with two elements for each.
_MAX_CLIMB = 10

_POST = re.compile("comment|reply|post|message|review|answer", re.I)
_ENTRY = re.compile(r"\btype-(?:post|product|page)\b")


def with_replies(runs: list[Group], visible: VisibleText, shapes: Shapes) -> list[Group]:
    """Add to each run the replies that are nested in or between its records, and drop the runs that they formed."""
    elements, by_label = visible.document.elements, dict[str, list[int]]()
    wanted = {shapes.labels[run.records[0].elements[0].index] for run in runs}
    for index, label in enumerate(shapes.labels):
        if label in wanted and "." in label:
            by_label.setdefault(label, []).append(index)
    absorbed, kept = set[int](), list[Group]()
    for run in runs:
        model = run.records[0].elements[0]
        if model.index in absorbed:
            continue
        kept.append(run)
        indices = by_label.get(shapes.labels[model.index], [])
        if len(indices) <= len(run.records) or len(run.records[0].elements) > 1 or not _can_be_answered(model):
            continue
        scope = _thread_root(run.parent, model, shapes, visible)
        own = {record.elements[0].index for record in run.records}
        near = (elements[i] for i in indices[bisect_right(indices, scope.index) : bisect_left(indices, scope.end)])
        posts = [
            post
            for post in near
            if post.index in own
            or (visible.pieces(post) and is_post(post) and shapes.likeness(model, post) >= _REPLY_LIKENESS)
        ]
        if len(posts) > len(own) and own <= {post.index for post in posts}:
            absorbed.update(post.index for post in posts)
            run.parent, run.records = scope, _cut([record_of([post], visible) for post in posts], visible)
    return kept


def is_post(element: Element) -> bool:
    return bool(_POST.search(element.classes))


def _can_be_answered(element: Element) -> bool:
    """WordPress calls every entry a post, and so does a page builder the page around them. Those never nest."""
    return is_post(element) and not _ENTRY.search(element.classes)


def _thread_root(parent: Element, model: Element, shapes: Shapes, visible: VisibleText) -> Element:
    """Climb to the top of a thread whose first level has a single post, and so is no run."""
    label, root = shapes.labels[model.index], parent
    for ancestor in islice(parent.ancestors(), _MAX_CLIMB):
        if any(
            shapes.labels[child.index] == label for child in islice(visible.document.children(ancestor), _MAX_CLIMB)
        ):
            root = ancestor
    return root


def _cut(records: list[Record], visible: VisibleText) -> list[Record]:
    """End each post where its first reply starts."""
    for record, following in pairwise(records):
        if following.start < record.end:
            record.end = record.start + len(visible.text[record.start : following.start].rstrip())
    return [record for record in records if record.start < record.end]
