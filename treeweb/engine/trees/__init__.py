"""The tree: its format, growth, pruning, editing, prediction and evaluation."""
