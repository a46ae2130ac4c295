"""The keys of ``Request.meta``, and the flags of a response, by which the parts of a crawl tell each other things."""

# Set by whoever makes a request.
#: The ``Task``, if the request is for one.
TASK = "sitemill_task"
#: The host, as the ledger names it.
HOST = "sitemill_host"
#: The site on whose behalf the request is made.
SITE = "sitemill_site"
#: No connection may be made to a private address.
PUBLIC_ONLY = "sitemill_public_only"
#: For a page that is asked for alone: robots.txt is to be asked.
AS_ROBOT = "sitemill_as_robot"
#: It is for a sitemap or a feed.
FOR_SITEMAP = "sitemill_for_sitemap"
#: A browser loads it with a page. It waits only where the host asks for that, and its failure says nothing of the host.
SUBRESOURCE = "sitemill_subresource"
#: The URL of the page for which a browser has asked for this.
REQUESTED_BY = "sitemill_requested_by"
#: Its headers may get another answer than its URL alone would, so the archive neither gives nor keeps one for it.
VARIANT = "sitemill_variant"
#: A response from this round will do.
REUSE = "sitemill_reuse"
#: A sitemap's date for the page. A response from after it will do.
LASTMOD = "sitemill_lastmod"
#: No validator is sent.
IN_FULL = "sitemill_in_full"
#: The ``Capture`` to answer with.
ARCHIVED = "sitemill_archived"

# Set on a request's way.
#: It waits for its host's delay just now.
DELAYED = "sitemill_delayed"
#: It has gone to the network, and can count as a failure.
SENT = "sitemill_sent"
#: The ``RawHeads`` of its download.
RAW_HEADS = "sitemill_wire"
#: The ``Capture`` that holds the response's payload.
CAPTURE = "sitemill_capture"

# A response's flags.
#: No server was asked for it.
REPLAYED = "replayed"
#: It is from Scrapy's own cache.
CACHED = "cached"
#: It stands for the HTML of a document.
DOCUMENT = "document"
