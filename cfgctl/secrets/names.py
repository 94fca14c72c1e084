"""What the name of a key, variable, flag or header says about its value."""

import re
from enum import IntEnum
from functools import lru_cache


class Says(IntEnum):
    NOTHING = 0
    MAYBE = 1  # STRIPE_KEY holds a secret, and JIRA_KEY does not: the value has to tell
    SECRET = 2


# A name that says anything holds one of these, in lower case.
CLUES = (
    "token|secret|pas[sw]|pw|key|cred|auth|cookie|pat(?![cht])|bearer|sig|dsn|jwt|headers|sess|salt|pin|mnemo|seed|psk"
)

_SECRET_WORDS = frozenset((
    "pass", "pwd", "pw", "credential", "credentials", "creds", "authorization", "cookie", "cookies", "pat", "bearer",
    "jwt", "mnemonic", "psk", "secrets",
))  # fmt: skip
_SECRET_ENDINGS = (
    "password", "passwd", "passphrase", "passcode", "token", "secret", "apikey", "accesskey", "privatekey", "secretkey",
    "authkey", "appkey", "accountkey", "masterkey", "licensekey", "requirepass", "storepass", "keypass", "sshpass",
    "dbpass", "pgpass", "privkey",
)  # fmt: skip
_DOUBTFUL_WORDS = frozenset((
    "key", "keys", "auth", "sig", "signature", "dsn", "headers", "session", "sessionid", "salt", "pin", "seed",
    "tokens",
))  # fmt: skip
_BEFORE_SECRET_KEY = frozenset((
    "api", "access", "secret", "private", "license", "licence", "auth", "signing", "encryption", "master", "role",
    "subscription", "account", "admin", "service", "shared", "integration", "application", "app", "consumer",
))  # fmt: skip
_BEFORE_PLAIN_KEY = frozenset((
    "project", "space", "issue", "team", "cache", "sort", "partition", "primary", "foreign", "idempotency", "object",
    "s3", "routing", "hot", "leader", "env", "gpg", "host", "site", "translation", "flag", "organization", "org",
    "model",
))  # fmt: skip
# A name that ends like this points at a secret or describes one: SSH_KEY_PATH, TOKEN_TTL.
_DESCRIBING = frozenset((
    "file", "path", "dir", "directory", "folder", "home", "root", "var", "vars", "env", "environment", "ref", "name",
    "id", "url", "uri", "endpoint", "helper", "store", "method", "mode", "type", "ms", "limit", "sock", "enabled",
    "provider", "command", "cmd", "scope", "scopes", "host", "hostname", "user", "username", "email", "ttl", "count",
    "timeout", "length", "size", "seconds", "port", "region", "prefix", "level", "budget", "cap", "model", "models",
    "version", "format", "policy", "effort", "profile", "project", "org", "organization", "language", "lang", "locale",
    "theme", "zone", "location", "strategy", "algorithm", "issuer", "audience", "domain", "arn", "stdin", "source",
    "backend", "agent", "accept", "encoding", "transport", "protocol", "exporter", "log", "branch", "repo", "tests",
    "database", "db", "schema", "bucket", "namespace", "editor", "shell", "term", "tz", "options", "beta", "title",
    "expiry", "interval", "days", "minutes", "sha", "commit", "rev", "revision", "digest", "checksum", "fingerprint",
    "tokens", "matcher", "event", "description", "tier", "style", "toolsets", "tools", "workspace", "deployment",
))  # fmt: skip
_NEGATING = frozenset(("no", "public", "publishable", "max", "min", "skip", "disable", "enable", "use", "ask"))
_LONGEST = 200

_has_clue = re.compile(CLUES).search


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[-_LONGEST:])]


def is_descriptive(name: str) -> bool:
    """Whether a name promises an ordinary word, as AWS_REGION and LOG_LEVEL do."""
    return not _DESCRIBING.isdisjoint(_words(name)[-1:])


@lru_cache(maxsize=4096)
def says(name: str) -> Says:
    words = _words(name) if _has_clue(name.lower()) else []
    if not words or name in ("PWD", "OLDPWD"):
        return Says.NOTHING
    if words[-2:] in (["secret", "id"], ["session", "id"]):
        return Says.MAYBE
    if _is_secret_word(words[-1]) and words[0] != "no":
        return Says.SECRET
    if not _NEGATING.isdisjoint(words) or (words[-1] in _DESCRIBING and words[-1] != "tokens"):
        return Says.NOTHING
    for position, word in enumerate(words):
        before = words[position - 1] if position else ""
        if word == "key" and before in _BEFORE_SECRET_KEY:
            return Says.SECRET
        if word == "key" and before in _BEFORE_PLAIN_KEY:
            return Says.NOTHING
    return Says.MAYBE if any(word in _DOUBTFUL_WORDS or _is_secret_word(word) for word in words) else Says.NOTHING


def _is_secret_word(word: str) -> bool:
    return word in _SECRET_WORDS or word.endswith(_SECRET_ENDINGS) or bool(re.fullmatch("pass?w[ord]{2,4}t?", word))
