"""The turnplan command."""
