"""What people read: terminal, figures and HTML."""
