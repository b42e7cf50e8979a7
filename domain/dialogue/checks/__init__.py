"""What can be told about a bot without running it."""
