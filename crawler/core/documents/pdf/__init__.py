"""Rebuilds the paragraphs, headings, lists and tables of a PDF from the places of its words."""
