"""Writes a folder's pages in the forms that other programs take."""
