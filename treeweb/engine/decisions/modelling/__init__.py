"""A model, its typed numbers and what they come to."""
