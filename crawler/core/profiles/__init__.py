"""Profiles: the TOML files that list the pipelines in order, with their options."""
