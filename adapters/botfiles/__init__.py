"""A bot from its folder: YAML files, Markdown and actions.py."""
