"""Datasets: generated, bundled, or read from the user's table."""
