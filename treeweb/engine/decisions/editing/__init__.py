"""Changes to a model. Each returns a new one."""
