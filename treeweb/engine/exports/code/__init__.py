"""Rules as programs: SQL, Python and PMML, all written from the same `inputs` and `outline`."""
