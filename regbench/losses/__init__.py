"""One loss a file: its formulas, link, valid targets and metrics."""
