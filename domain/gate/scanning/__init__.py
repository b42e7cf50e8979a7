"""One pass over a reply, from left to right, that sorts it into text, reasoning and calls."""
