"""The default method: the best small tree for the aim. docs/methods.md explains it."""
