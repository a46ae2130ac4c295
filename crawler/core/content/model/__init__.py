"""The learned model that judges blocks: its inputs, its arithmetic and its file."""
