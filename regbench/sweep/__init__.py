"""Many jobs: executors, resume and progress."""
