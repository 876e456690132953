"""Thin Django apps over the engine."""
