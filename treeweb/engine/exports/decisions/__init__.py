"""The picture, charts, tables and report of a decision model."""
