"""The report as one HTML file, which works offline, loads nothing and holds no rows."""
