"""What is fitted to training rows, and predicts held-out ones."""
