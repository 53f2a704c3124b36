"""What the pathwise solvers share: proximal Newton, working sets and warm starts."""
