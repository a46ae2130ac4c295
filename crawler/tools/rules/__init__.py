"""Turns the right text of a few pages into rules for their layouts."""
