"""The script that runs in each page before the page's own."""

import json
from importlib import resources

from crawler.core.lexicon import lexicon

#: The global through which the crawler calls ``settle`` and ``explore``.
HANDLE = "__sitemill"


def page_script(max_size: int) -> str:
    parts = (resources.files(__name__).joinpath(f"{name}.js") for name in ("watch", "snapshot", "lists", "explore"))
    return "\n".join(
        [
            "if (window === top && location.protocol.startsWith('http')) {",
            f"const MORE = {json.dumps(lexicon('more', __name__))}, MAX_SIZE = {max_size or 'Infinity'};",
            *(part.read_text("utf-8") for part in parts),
            f"Object.defineProperty(window, '{HANDLE}', {{ value: {{ settle, explore }} }});",
            "}",
        ]
    ).join(("(() => { 'use strict';\n", "\n})();"))
