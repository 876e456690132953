"""How well a tree does on new rows, and whether those rows have shifted."""
