"""Classifies a file by its path and first lines: language, test, generated, vendored or secret."""

import posixpath
import re

_LANGUAGES = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript"),
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
}
_NOT_HAND_WRITTEN = re.compile(
    r"""(^|/)(node_modules|bower_components|_?vendor(ed)?|third[-_]?party|site-packages|\.?venv
            |\.teamlore|\.yarn|\.git|\.hg|\.svn|__pycache__|__generated__|dist|[^/]+\.(egg|dist)-info)/
    | (\.lock|\.lockb|\.lockfile|[-.]lock\.(json|ya?ml|hcl)|(^|/)(go\.sum|npm-shrinkwrap\.json))$
    | ([.-]min\.(js|mjs|css)|\.(js|css|ts)\.map|\.pb\.go|_pb2(_grpc)?\.pyi?|\.generated\.\w+)$
    | \.(png|jpe?g|gif|webp|ico|svg|pdf|woff2?|ttf|zip|gz|jar|class|pyc|so|dll|exe|wasm|mp[34])$""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_KIND = re.compile(
    r"""(^|/)(\.env(rc|\..+)?|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials
            |id_(rsa|dsa|ecdsa|ed25519)[^/.]*)$
    | \.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|token|tfvars|tfstate)$ | (^|/)\.?secrets/""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_NAME = re.compile(r"(secret|credential|password)s?(?P<suffix>\.[^/]+)?$", re.IGNORECASE)
_DATA_SUFFIX = re.compile(
    r"\.(json|ya?ml|toml|ini|cfg|conf|txt|xml|csv|properties|env|pem|key|tfvars)\b", re.IGNORECASE
)
_TEST = re.compile(
    r"""(^|/)(?i:tests?|__tests__|__mocks__|testdata|e2e)/ | (^|/)(test_[^/]+|tests|conftest)\.py$
    | _test\.(py|go|rs)$ | (^|/)tests\.rs$ | \.(test|spec)\.[cm]?[jt]sx?$ | Tests?\.java$""",
    re.VERBOSE,
)
_GENERATED = re.compile(
    r"""^[ \t]*(\#|//|/?\*|<!--|--|;)[^\w\n]*
    ( (.*\s)?@generated\b | .*generated\b.*\bdo\ not\ (edit|modify)
    | .*do\ not\ (edit|modify)\b.*generated
    | (this\ (file|code)\ (is|was|has\ been)\ )?(auto-?|automatically\ )generated
        (\ (by|from|file|with)\b|[^\w\n]*$)
    | this\ (file|code)\ (is|was|has\ been)\ generated\b )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_HEADER_CHARS = 1_500
_MINIFIED_LINE_CHARS = 500


def language_of(ref: str) -> str | None:
    return _LANGUAGES.get(posixpath.splitext(ref)[1].lower())


def is_left_out(ref: str) -> bool:
    """Say whether it is a vendored, built, lock or media file, which the code map leaves out."""
    return bool(_NOT_HAND_WRITTEN.search(ref))


def may_hold_secrets(ref: str) -> bool:
    return language_of(ref) is None and bool(_SECRET_KIND.search(ref) or _SECRET_NAME.search(ref))


def is_for_secrets(ref: str) -> bool:
    """Narrower than `may_hold_secrets`: `reset_password.html` is only about them."""
    named = _SECRET_NAME.search(ref)
    is_data = named and (not named["suffix"] or _DATA_SUFFIX.search(named["suffix"]))
    return may_hold_secrets(ref) and bool(is_data or _SECRET_KIND.search(ref))


def is_test(ref: str) -> bool:
    return bool(_TEST.search(ref))


def is_generated(ref: str, text: str) -> bool:
    can_be_minified = language_of(ref) == "javascript" or ref.lower().endswith(".css")
    is_minified = can_be_minified and len(text) > _MINIFIED_LINE_CHARS * (text.count("\n") + 1)
    return is_minified or bool(_GENERATED.search(text, 0, _HEADER_CHARS))
