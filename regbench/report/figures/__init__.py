"""Figures. Importing this package's modules loads matplotlib."""
