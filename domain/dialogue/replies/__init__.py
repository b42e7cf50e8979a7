"""The reply while it is being written."""
