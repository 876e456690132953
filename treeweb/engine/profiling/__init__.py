"""Which columns matter: gain tables and advice."""
