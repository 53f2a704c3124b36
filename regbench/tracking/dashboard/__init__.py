"""The leaderboards in MLflow's UI: a run for each row, and a saved view for each board."""
