"""The built-in recipes. Learning one fits pilot models; applying one needs only NumPy and SciPy."""
