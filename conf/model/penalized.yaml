# A linear model, under the chosen penalty and solver
name: penalized
