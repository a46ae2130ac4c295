"""Runs the steps on all cores, under a deadline."""
