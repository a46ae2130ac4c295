"""Imports, once for all the forks of ``launcher``, what each ``scrapy`` process would."""

import gc
from importlib import import_module
from pkgutil import iter_modules

PACKAGES = (
    "scrapy.commands",
    "scrapy.downloadermiddlewares",
    "scrapy.spidermiddlewares",
    "crawler.commands",
    "crawler.core.pipelines",
    "crawler.crawl",
    "crawler.crawl.extensions",
    "crawler.crawl.middlewares",
    "crawler.crawl.pipelines",
    "crawler.crawl.siblings",
    "crawler.crawl.spiders",
)
MODULES = (
    "crawler.tools.analysis.health",
    "crawler.tools.export.exporting",
    "crawler.tools.mapping.outline",
    "crawler.tools.mapping.survey",
    "crawler.tools.search.searching",
    "crawler.tools.search.where",
    "itemadapter",
    "scrapy.cmdline",
    "scrapy.extensions.feedexport",
    "scrapy.extensions.remote_control",
    "scrapy.extensions.telnet",
)

for package in PACKAGES:
    for module in iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")
for name in MODULES:
    import_module(name)
# A fork's collector would otherwise walk all of this, and so copy it.
gc.freeze()
