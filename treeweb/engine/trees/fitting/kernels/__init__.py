"""The compiled inner loops of pruning."""
