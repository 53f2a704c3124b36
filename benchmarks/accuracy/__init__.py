"""Held-out loss on real tables, against boosting."""
