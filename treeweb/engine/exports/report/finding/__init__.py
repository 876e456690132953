"""The report's first page: whom to target, what to expect and how sure that is."""
