"""What a page has in common with the other pages of its site."""
