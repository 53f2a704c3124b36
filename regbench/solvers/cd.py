from regbench.solvers.active_set import ActiveSet as CoordinateDescent

SOLVER = CoordinateDescent
