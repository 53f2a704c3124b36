"""A table's columns → a Dataset: their roles, their encoding, and what in them would mislead."""
