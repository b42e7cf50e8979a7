"""The value grammars. They read text and never evaluate it."""
