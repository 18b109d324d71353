"""Taking passwords out of stream addresses, wherever they appear in a text."""

import re

_HOST = r"(?:[\w.-]+|\[[\w:]+\])(?::\d+)?"
# Passwords hold any character, "/" and spaces too, so all goes up to the last "@": unless a
# host and a parameter come before it, which makes that "@" a part of the parameter.
_LOGIN = re.compile(rf"://(?:(?:[^/\s]*@)?(?={_HOST}[/?][^@\s]*=)|(?:(?!://).)*@)")
_LOGIN_WITHOUT_SCHEME = re.compile(r"(?<![\w.%-])[\w.%-]+:[^\s/\\]+@")
# Parameters follow "?", but some cameras take them in the path: /user=admin&password=secret
_PARAMETERS = re.compile(
    r"(?<=\w\w:/)([^\s?#;]*?)(?:[?#;]|/(?=[^\s/?]*=))(\S*?)(?=[.,:'\")]*(?:\s|$))"
)
_HARMLESS = re.compile(
    r"(action|camera|channel|chn|fps|profile|resolution|stream|subtype|videocodec)=\w+", re.I
)


def redact(text: str) -> str:
    """`text` with each URL stripped of its login, and of any parameter not known to be harmless."""
    text = _LOGIN_WITHOUT_SCHEME.sub("", _LOGIN.sub("://", text))
    return _PARAMETERS.sub(_keep_harmless, text)


def _keep_harmless(url: re.Match[str]) -> str:
    parameters = url[2].split("&")
    kept = "&".join(filter(_HARMLESS.fullmatch, parameters))
    return url[0] if kept == url[2] else f"{url[1]}?{kept}" if kept else url[1]
