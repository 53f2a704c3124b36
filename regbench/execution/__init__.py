"""Plan → execute → log, for one job or many, from the command line or from Python.

Workers import this package, so this file must import nothing.
"""
