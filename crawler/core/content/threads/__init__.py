"""Cuts a thread into its posts, and reads who wrote each and when."""
