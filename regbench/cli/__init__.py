"""The command line, one file a command: arguments in, printing and an exit status out."""
