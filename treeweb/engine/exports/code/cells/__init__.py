"""How SQL and PMML read a cell: one recipe for both, filled in from the column's notation."""
