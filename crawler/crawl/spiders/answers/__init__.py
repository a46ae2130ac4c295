"""What the site spider makes of each kind of answer: a page for the steps, or an outcome."""
