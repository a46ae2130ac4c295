"""Turns PDFs, office files and text files into HTML, which the steps then read like any page."""
