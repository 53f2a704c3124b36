# The data's own columns
name: linear
