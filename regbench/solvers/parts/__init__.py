"""Algorithms that several solvers share, and their compiled loops."""
