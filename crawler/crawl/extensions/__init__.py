"""Holds a run together: its output folder, its commits, its limits, and what it tells of itself."""
