"""Compiled linear algebra: vector lanes, Cholesky updates and sparse products."""
