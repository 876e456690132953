"""Models as spreadsheets: a sheet of options, or one of every branch."""
