"""What is said in a conversation, and what is stored about it."""
