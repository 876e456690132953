"""From a column of cells to numbers, dates or categories."""
