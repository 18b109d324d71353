"""Taking passwords out of stream addresses, wherever they appear in a text."""

import re

# Passwords hold every character, "/", "@" and spaces too, so all up to the last "@" goes.
_USER = re.compile(r"(?<=://)(?:(?!://).)*@")
_QUERY = re.compile(r"(://[^\s?#;]*)[?#;]\S*?(?=[.,:'\")]*(?:\s|$))")
# Some cameras take their login in the path: /user=admin&password=secret&channel=1
_PATH_LOGIN = re.compile(r"(://\S*?/)[^\s/=]*=\S*?(?=[.,:'\")]*(?:\s|$))")


def redact(text: str) -> str:
    """`text` without the user name, password and parameters of any URL in it."""
    return _PATH_LOGIN.sub(r"\1", _QUERY.sub(r"\1", _USER.sub("", text)))
