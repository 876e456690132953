"""The report as 16:9 slides, made of text, tables, charts and shapes that can all be edited."""
