"""The ways in which models spell the arguments of a call."""
