"""What the parts of the studio page show, and what its buttons do."""
