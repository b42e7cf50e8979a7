"""What customers type and read: text made comparable, phrases, search, and the default texts."""
