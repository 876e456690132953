"""How the result responds to one input at a time."""
