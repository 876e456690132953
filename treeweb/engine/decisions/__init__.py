"""Trees of decisions, chances and payoffs."""
