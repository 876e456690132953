"""Changing a tree by hand. An edit returns a new tree, or raises InputError and changes nothing."""
