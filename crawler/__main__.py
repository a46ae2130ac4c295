"""``python -m crawler`` is the ``sitemill`` command."""

from crawler.cli import main

main()
