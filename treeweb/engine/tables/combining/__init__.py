"""One table from several: rows appended, or columns looked up by a key."""
