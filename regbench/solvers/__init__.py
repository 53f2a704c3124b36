"""One solver a module or folder, behind the protocol in `base`."""
