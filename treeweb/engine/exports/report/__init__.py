"""The PDF report on a tree and its rules."""
