"""The gate: read what a model wrote, repair what has one meaning, and refuse the rest."""
