"""The best policy under each criterion."""
