"""The gate's entry points."""
