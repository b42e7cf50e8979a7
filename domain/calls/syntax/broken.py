"""Find the end of a value that could not be read, so that nothing inside it is taken for something else."""

import re

_TOKEN = re.compile(
    r""" "(?:[^"\\]++|\\.)*+"? | (?<!\w)'(?:[^'\\]++|\\.)*+'?
       | <escape>.*?(?:<escape>|\Z) | <\|"\|>.*?(?:<\|"\|>|\Z)
       | [{}\[\]()<`] """,
    re.S | re.X,
)


def end_of_broken(text: str, at: int, closer: re.Pattern[str] | None = None) -> int | None:
    """The place after the first `closer` outside strings or, without one, after the brackets balance."""
    depth = 0
    for token in _TOKEN.finditer(text, at):
        if closer is not None:
            if found := closer.match(text, token.start()):
                return found.end()
        elif token[0] in "{[(":
            depth += 1
        elif token[0] in "}])":
            depth -= 1
            if depth <= 0:
                return token.end()
    return None
