"""Many jobs: where they run, and what tells one from another."""
