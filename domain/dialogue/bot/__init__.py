"""A bot as its author wrote it."""
