"""Taking passwords and keys out of stream addresses, wherever they appear in a text."""

import re

_HOST = r"(?:[\w.-]+|\[[\w:]+\])(?::\d+)?"
_END = r"[.,:'\")]*(?:\s|$)"  # Of an address within a sentence.
# Passwords hold any character, "/" and spaces too, so all goes up to the last "@": unless a
# host and a parameter come before it, which makes that "@" a part of the parameter.
_LOGIN = re.compile(rf"://(?:(?:[^/\s]*@)?(?={_HOST}[/?][^@\s]*=)|(?:(?!://).)*@)")
_LOGIN_WITHOUT_SCHEME = re.compile(r"(?<![\w.%-])[\w.%-]+:[^\s/\\]+@")
# Parameters follow "?", but some cameras take them in the path: /user=admin&password=secret
_PARAMETERS = re.compile(rf"(?<=\w\w:/)([^\s?#;]*?)(?:[?#;]|/(?=[^\s/?]*=))(\S*?)(?={_END})")
_HARMLESS = re.compile(
    r"(action|camera|channel|chn|fps|profile|resolution|stream|subtype|videocodec)=\w{1,15}", re.I
)
_PATH = re.compile(rf"\b(\w\w+)(://{_HOST})(/[^\s?]*?)(?=\?|{_END})")
# Names in a path are short words, so a longer run is a key, as is a UUID.
_KEY = re.compile(r"[a-z\d]{16}|[a-f\d]{8}(-[a-f\d]{4}){3}", re.I)


def redact(text: str) -> str:
    """`text` with each URL stripped of its login, its keys and any parameter that may be one."""
    text = _LOGIN_WITHOUT_SCHEME.sub("", _LOGIN.sub("://", text))
    return _PATH.sub(_hide_keys, _PARAMETERS.sub(_keep_harmless, text))


def _hide_keys(url: re.Match[str]) -> str:
    scheme, host, path = url.groups()
    parts = ["…" if _KEY.search(part) else part for part in path.split("/")]
    if scheme.lower().startswith("rtmp") and any(parts[2:]):  # /application/stream-key
        parts[2:] = ["…"]
    return scheme + host + "/".join(parts)


def _keep_harmless(url: re.Match[str]) -> str:
    parameters = url[2].split("&")
    kept = "&".join(filter(_HARMLESS.fullmatch, parameters))
    return url[0] if kept == url[2] else f"{url[1]}?{kept}" if kept else url[1]
