"""Writes the record."""


class Export:
    pass
