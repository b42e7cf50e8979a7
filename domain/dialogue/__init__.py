"""Bots, their conversations, and the decisions of one turn."""
