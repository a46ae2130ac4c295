"""What is asked of plain text: its words, its sentences, its language, and its likeness to another."""
