"""What the gate refuses to read, each far above real use."""

MAX_CHARACTERS = 32_000_000
MAX_DEPTH = 200
MAX_DIGITS = 4_300
"""Python's own limit on turning text into an integer."""

TOO_LONG = f"The reply is longer than the limit of {MAX_CHARACTERS:,} characters."
