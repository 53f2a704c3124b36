"""The one objective: losses, penalty, grid and certificate."""
