"""Events, and what knowing or testing them is worth."""
