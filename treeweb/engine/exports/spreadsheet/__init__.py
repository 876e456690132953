"""CSV and XLSX that open right in a spreadsheet, where users' text stays text."""
