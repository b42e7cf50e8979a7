"""The use cases of a conversation."""
