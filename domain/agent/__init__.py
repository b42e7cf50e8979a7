"""The tool loop as a pure machine: it yields effects, and is sent their outcomes."""
