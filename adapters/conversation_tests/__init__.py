"""Conversations written in YAML, as tests. Nothing here needs an extra."""
