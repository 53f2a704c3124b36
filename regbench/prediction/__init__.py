"""A stored model, and the new rows that it scores."""
