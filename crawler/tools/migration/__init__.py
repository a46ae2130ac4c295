"""Groups the pages of an output folder by layout, and pours them into a new template."""
