"""One archive with all rows and files, which any database, storage and later release can load."""
