"""Find the examples and passages that a message resembles, with no language model."""
