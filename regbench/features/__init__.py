"""Features that are learnt from training rows, and stored with the model."""
