"""The report on an output folder, and the inspector for one page: static HTML that needs no network."""
