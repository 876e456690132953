"""Rows that stay where they are: in a database, or in files too large for memory."""
