"""Words → a checked plan of jobs. The only part of regbench that knows Hydra."""
