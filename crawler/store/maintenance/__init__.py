"""Works on whole folders: merges, rebuilds, verifies and uploads them."""
