"""Compiled inner loops for large text files."""
