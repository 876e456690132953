"""The default method: the most accurate small tree. docs/methods.md explains it."""
