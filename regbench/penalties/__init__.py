"""One penalty a file: its value, prox, KKT violation and λmax."""
