"""A bot from its folder: YAML files, Markdown and actions.py."""

from .folder import BotFiles, read_bot, read_unchecked

__all__ = ["BotFiles", "read_bot", "read_unchecked"]
