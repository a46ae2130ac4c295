"""``sitemill serve``: extraction over HTTP, and a form to try it on."""
