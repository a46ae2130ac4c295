"""One thin, ordered item pipeline for each step."""
