"""The gate: read, repair and validate what a model proposes."""
