"""What a value looks like by itself: a known token, a reference, a placeholder, a path, or something generated."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_FORMATS = (
    r"sk-[\w-]{20,}|(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|r8|gsk|npm|sbp|sb_secret|ntn|secret|lin_api"
    r"|figd|shp(?:at|ss|ca|pa)|do[opr]_v1|dckr_pat|sntry[su]|glsa|glc|pcsk|lsv2_(?:pt|sk)|re|napi|nfp|phx|ctx7sk|jina"
    r"|pul|rnd|e2b|sk|tfp|apify_api|pscale_(?:pw|tkn))_[\w-]{20,}"
    r"|(?:gl(?:pat|rt|dt|ptt)|xox[a-z]|xapp|xai|pplx|tvly|fc|nvapi|pypi|ctx7sk|PMAK|NRAK|GOCSPX|xkeysib|tskey"
    r"|AGE-SECRET-KEY|sq0(?:atp|csp)|pat-(?:na|eu)1)-[\w-]{20,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ATATT[\w=-]{30,}|BSA[\w-]{24,}|dapi[0-9a-f]{32}|key-[0-9a-f]{32}"
    r"|ABSK[\w+/=]{30,}|SK[0-9a-f]{32}|pat\w{14}\.[0-9a-f]{64}|(?:ya29|hv[sb]|SG|dp\.(?:st|pt))\.[\w.-]{20,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
# These also follow a letter or a slash, and may hold anything up to their end.
_EMBEDDED = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]{0,30}-----|\Z)"
    r"|(?:(?<=hooks\.slack\.com/)|(?<=discord\.com/api/webhooks/)|(?<=discordapp\.com/api/webhooks/)"
    r"|(?<=office\.com/webhookb2/)|(?<=hooks\.zapier\.com/))[\w/@.-]{20,}"
    r"|(?<![0-9])[0-9]{8,10}:AA[\w-]{30,}"
)
_TOKEN = rf"(?:(?<![\w-])|(?<=\\n)|(?<=:-))(?P<prefixed>{_FORMATS})|{_EMBEDDED}"
_SHORTEST_RUN = 16
_RUN_AS_ZEROS = bytes(48 if chr(byte) in "_+-/" or bytes([byte]).isalnum() else 32 for byte in range(256))

_VARIABLE = r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+|\{[\w:.-]{1,80}?(?::-|:\?[^}]{0,80})?\}?)|%\w+%|\$?\{\{[^{}]*\}\}"
_REFERENCE = (
    rf"(?:[A-Za-z-]+ )?(?:{_VARIABLE})(?::(?:{_VARIABLE}))?|(?:[A-Za-z-]+ )?(?:\$\(|`|\$?\{{\{{).*"
    r"|(?:env|file|vault|keychain|keyring|secretref|ssm|arn):\S+|(?:op|vault|secret|secrets|gcpsm|bw|pass)://.+"
)
_SWITCHES = frozenset(("", "true", "false", "yes", "no", "on", "off", "none", "null", "auto", "*", "value", "text"))
_STAND_INS = frozenset((
    "dummy", "empty", "unused", "ollama", "lm-studio", "lmstudio", "test", "todo", "tbd", "changeme", "change-me",
    "not-needed", "not-required", "not-used", "no-key", "n/a", "fake", "example", "optional", "required", "disabled",
    "enabled", "include", "omit", "same-origin", "default", "keyring", "file", "env", "prompt", "anything", "local",
))  # fmt: skip
_PLACEHOLDER = (
    r"(?i)<[^<>]*>|\.\.\.|…|\*\*\*|xxxx|(?<![a-z0-9])(?:your|replace|insert|paste|placeholder|redacted|dummy"
    r"|not.?(?:needed|required|used)|no.key|change.?me|fill.?in|goes.here)(?![a-z0-9])|[-_ ]here$|^\[[a-z _-]+\]$"
    r"|^\{\w+\}$"
)
_PATH = (
    r"(?:~|\.{1,2}|[A-Za-z]:|\$\w+|\$\{\w+\}|%\w+%)[/\\][^=;|&<>\n]*|/(?:[\w.@ +*~-]+/?)?|(?:/[\w.@ +*~:-]+){2,}/?"
    r"|[\w.@*/\\-]+\.(?:json|jsonl|ya?ml|toml|txt|pem|key|p12|p8|pfx|crt|pub|env|ini|cfg|conf|db|sqlite3?|md|log|sock"
    r"|[cm]?[jt]s|py|sh|rb|jar|exe|dll|ps1|csv|pickle|xml|gpg|enc)"
)
_LONGEST_PATH = 1000


def tokens(text: str) -> Iterator[Span]:
    """Where text holds a token in the format of a well-known service, or a private key."""
    for found in re.finditer(_TOKEN, text) if has_long_run(text) or "PRIVATE KEY" in text else ():
        # A prefix alone proves nothing: sk-learn-is-not-a-token, ghp_xxxxxxxxxxxxxxxxxxxx.
        if (not found["prefixed"] or not is_wordy(found[0][4:])) and not re.search("(?i)x{8}|your[-_]", found[0]):
            yield found.span()


def has_long_run(text: str) -> bool:
    """A quick test that every token passes."""
    return len(text) >= _SHORTEST_RUN and b"0" * _SHORTEST_RUN in text.encode(errors="replace").translate(_RUN_AS_ZEROS)


def is_reference(value: str) -> bool:
    """Whether a value only says where the secret is kept: ${TOKEN}, $(pass show x), op://vault/item."""
    return bool(re.fullmatch(_REFERENCE, value, re.S))


def is_switch(value: str) -> bool:
    return value.lower() in _SWITCHES or (value.isdecimal() and len(value) < 4)


def is_placeholder(value: str) -> bool:
    """Whether a value stands in for a secret: <your-token>, or the name of a variable such as GITHUB_TOKEN."""
    is_name = re.fullmatch("[A-Z]+[0-9]?(?:_[A-Z]+[0-9]?)+", value)
    return value.lower() in _STAND_INS or bool(is_name or re.search(_PLACEHOLDER, value))


def is_path(value: str) -> bool:
    """Base64 can start with a slash too, but has no dot or dash, and looks generated throughout."""
    if len(value) > _LONGEST_PATH or not re.fullmatch(_PATH, value):
        return False
    is_base64 = re.fullmatch("[A-Za-z0-9+/]+", value) and _changes_often(value.replace("/", ""))
    return not is_base64 or bool(re.match("/(?:var|tmp|home|Users|opt|usr|etc|mnt|private|run|srv|nix)/", value))


def is_wordy(text: str) -> bool:
    """Whether text is made of words, versions and dates, as names are: claude-sonnet-4-5-20250929, Qwen3-8B."""
    return all(map(_is_word, re.findall(r"[^\W_]+", text))) and not re.search("(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}", text)


def _is_word(piece: str) -> bool:
    if len(piece) <= 6 or not piece.isascii():
        return True
    if piece.isdecimal():
        return len(piece) <= 14
    return len(piece) <= 48 and len(re.findall("[0-9]+", piece)) <= 1 and not _changes_often(piece)


def _changes_often(run: str) -> bool:
    """Generated text keeps changing between digits and letter cases; words do so far less often."""
    return len(run) >= 12 and len(re.findall("[A-Z]?[a-z]+|[A-Z]+|[0-9]+", run)) >= 0.33 * len(run)


def is_generated(run: str) -> bool:
    return len(run) >= _SHORTEST_RUN and not is_wordy(run)


def is_like_password(word: str) -> bool:
    """Whether a word mixes letters with digits or symbols as chosen passwords do: hunter2, Tr0ub4dor&3."""
    return len(word) >= 6 and bool(re.search("[A-Za-z]", word) and re.search("[0-9!#$%^&*+=?]", word))
