"""JSON Schema: check a value, repair it where the schema leaves one meaning, and say what is wrong."""
