"""From bytes to text to a tree to blocks, all with source ranges."""
