"""The penalized linear model: its candidates, tuning, nesting and refit."""
