"""One turn, as a pure machine."""
