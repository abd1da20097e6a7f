import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.redaction import redact, redact_credentials, redact_fields

# Assembled from parts, so that secret scanners leave this file alone.
FILLER = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{FILLER}\n{FILLER}==\n"

SECRETS = [
    ("use {} for it", "sk-" + "ant-api03-" + FILLER, "API_KEY"),
    ("{}", "sk_" + "live_" + FILLER, "API_KEY"),
    ("id {}.", "AKIA" + "ABCDEFGH23456789", "API_KEY"),
    ("maps: {}", "AIza" + FILLER, "API_KEY"),
    ("api_key = '{}'", "tulip8841tulip", "API_KEY"),
    ("The API key is {}.", FILLER, "API_KEY"),
    ("AWS_SECRET_ACCESS_KEY={}", "ab/cd+" + FILLER, "API_KEY"),
    ("X-Api-Key: {}", FILLER, "API_KEY"),
    ("({})", "ghp_" + FILLER, "TOKEN"),
    ("pasted{}", "ghp_" + FILLER, "TOKEN"),
    ("one line\\n{}", "sk-" + FILLER, "API_KEY"),
    ("/login?next=id%3D{}", "AKIA" + "ABCDEFGH23456789", "API_KEY"),
    ("\x1b[1;31m{}\x1b[0m", "xoxb-" + "1234567890-" + FILLER, "TOKEN"),
    ("{}", "xoxb-" + "1234567890-" + FILLER, "TOKEN"),
    ("{}", "tlore_" + "0f" * 24, "TOKEN"),
    ("jwt {}", f"eyJ{FILLER}.eyJ{FILLER}.{FILLER}", "TOKEN"),
    ("Authorization: Bearer {}", FILLER, "TOKEN"),
    ("Authorization: Basic {}", "dXNlcjpwYXNz", "TOKEN"),
    ("https://ci.example/hook?token={}&branch=main", FILLER, "TOKEN"),
    ("https://{}@git.example/acme/shop", FILLER, "TOKEN"),
    ("client_secret: {}", FILLER, "SECRET"),
    ("staging is at postgres://app:{}@db.example/app", "tulip-8841", "PASSWORD"),
    ("redis://:{}@cache:6379/0", "p@ss:w0rd", "PASSWORD"),
    ("amqp://app:{}@broker", "ab/cd", "PASSWORD"),
    ("DB_PASSWORD={}", "tulip", "PASSWORD"),
    ('{{"password": "{}"}}', "correct horse battery", "PASSWORD"),
    ("password: {}\nuser: app", "tulip", "PASSWORD"),
    ("The password for the staging database is {}.", "tulip-8841", "PASSWORD"),
    ("log in with password {} today", "Tulip8841!x", "PASSWORD"),
    ("psql --password {} -h db", "tulip", "PASSWORD"),
    ("mysql -u root -p{} shop", "tulip", "PASSWORD"),
    ("curl -u app:{} https://shop.example", "tulip", "PASSWORD"),
    ("Server=db;Password={};Port=1433", "tulip8841", "PASSWORD"),
    ("key:\n{}\nafter", PEM + "-----END RSA PRIVATE KEY-----", "PRIVATE_KEY"),
    ("{}\nThe rest was cut off.", PEM.rstrip(), "PRIVATE_KEY"),
    ("write to {}.", "on.call+eu@mail.example.com", "EMAIL"),
    ("card {}", "4111 1111 1111 1111", "CARD"),
    ("card {}.", "5555555555554444", "CARD"),
    ("amex {}", "3782-822463-10005", "CARD"),
    ("{}", "078-05-1120", "SSN"),
    ("SSN: {}", "078051120", "SSN"),
    ("ring {}", "+44 20 7946 0958", "PHONE"),
    ("ring {}.", "(415) 555-0132", "PHONE"),
    ("ring {}, please", "415-555-0132", "PHONE"),
    ("ring {}", "+1 (415) 555-0132", "PHONE"),
    ("phone: {}", "4155550132", "PHONE"),
]

HARMLESS = [
    "The password rotates monthly.",
    "The password is stored in the vault, and the token is short-lived.",
    "Password: must be changed every year",
    "The password is SHA-256 hashed; the password is bcrypt-hashed.",
    "Use bearer authentication, with the token in a header.",
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b and 1234567.",
    "Request 123e4567-e89b-12d3-a456-426614174000 failed",
    "Versions 1.2.3, 10.20.30.40 and 2026.08.1; react@18.2.0",
    "On 2026-03-01T09:30:00+01:00, or 01/03/2026, at 1772357400000",
    "Listen on localhost:8080, http://localhost:5432/a@b and 10.0.0.0/16",
    "git@github.com:acme/shop.git and ssh://git@github.com/acme/shop",
    "logo@2x.png",
    "max_tokens=4096 and token_limit: 200",
    "password = os.environ['DB_PASSWORD']",
    "PASSWORD=${DB_PASSWORD} and postgres://app:${PASSWORD}@db/app",
    "def login(password: str, token: Token | None)",
    "Pass the --password flag to be asked for it.",
    "the task-force-on-everything-important meets; use sk-learn",
    "Sizes 256 512 1024 and 1234 5678 9012 3456",
]


@pytest.mark.parametrize(("sentence", "secret", "kind"), SECRETS)
def test_a_secret_is_masked_and_its_sentence_kept(sentence, secret, kind):
    assert redact(sentence.format(secret)) == sentence.format(f"[REDACTED_{kind}]")


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_resembles_a_secret_survives(text):
    assert redact(text) == text


def test_whole_urls_go_only_when_asked():
    text = "See https://wiki.example/plans?page=2."
    assert redact(text) == text
    assert redact(text, urls=True) == "See [REDACTED_URL]."


def test_keys_lose_credentials_but_not_addresses():
    fields = {
        "author": "dev@example.com",
        "ref": "https://app:tulip@x.example",
        "tags": ["a@b.org"],
    }
    assert redact_fields(fields) == {
        "author": "dev@example.com",
        "ref": "https://app:[REDACTED_PASSWORD]@x.example",
        "tags": ["[REDACTED_EMAIL]"],
    }
    assert redact_credentials("icons/user@home.dev") == "icons/user@home.dev"


prose = st.lists(st.sampled_from(HARMLESS) | st.text(string.ascii_letters + " .,", max_size=20))


@given(prose, st.sampled_from(SECRETS), prose)
def test_a_secret_is_masked_whatever_stands_around_it(before, case, after):
    sentence, secret, _ = case
    assert secret not in redact("\n".join([*before, sentence.format(secret), "--", *after]))


@given(st.lists(st.sampled_from([s.format(v) for s, v, _ in SECRETS] + HARMLESS) | st.text()))
def test_masking_twice_changes_nothing(lines):
    once = redact("\n".join(lines))
    assert redact(once) == once
