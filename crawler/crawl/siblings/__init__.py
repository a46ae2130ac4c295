"""Gives pages their siblings, and searches for some where too few come by themselves."""
