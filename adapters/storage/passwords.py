"""Keep the password in a database's URL out of messages."""

import re
from urllib.parse import unquote

# Greedy up to the last @, since people forget to escape the @ and / in a password.
_PASSWORDS = re.compile(r"://[^:/]*:(.+)@|password=([^&]+)", re.DOTALL)


def hide_password(url: str, text: str) -> str:
    """`text` without the URL's password, or any piece that a driver may have mistaken for a host or port."""
    passwords = [password for found in _PASSWORDS.findall(url) for password in found]
    pieces = {piece for password in passwords for piece in re.split(r"[@/:?#]", password) if len(piece) > 2}
    secrets = {form for secret in {*passwords, *pieces} for form in (secret, unquote(secret)) if form}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
