import pytest

from teamlore_engine.pipeline.duplicates import (
    gives_another_value,
    is_same_statement,
    plain_form,
    wording,
)


def test_case_spacing_and_end_punctuation_do_not_count():
    assert plain_form("Builds  use\nNode 22.") == plain_form("builds use node 22")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The timeout is 30 s", "Timeout is set to 30 seconds"),
        ("We store sessions in Redis", "Sessions are kept in Redis"),
        ("We use Redis for carts", "For carts, we use Redis"),
        ("Checkout calls the ledger", "The ledger is called by checkout"),
        ("Don't deploy on Fridays", "We do not deploy on Fridays"),
        ("Use `pytest` for tests", "Use pytest for tests"),
        ("Builds use Node 22", "Note that our builds use Node 22"),
        ("Builds use Node 22", "BUILDS USE NODE 22"),
        ("Carts live in PostgreSQL", "carts live in postgresql"),
        ("We store carts in Redis", "We Store Carts In Redis"),
        ("The wait is 30 secs", "The wait is 30 seconds"),
        ("Checkout stores carts in Redis", "Carts are stored by checkout in Redis"),
    ],
)
def test_rewordings_are_the_same(first, second):
    assert wording(first) == wording(second) and is_same_statement(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("timeout is 30 s", "timeout is 60 s"),
        ("timeout is 30 s", "timeout is 30 ms"),
        ("The offset is -5", "The offset is 5"),
        ("Keep latency < 5", "Keep latency > 5"),
        ("Friday deploys are allowed", "Friday deploys are not allowed"),
        ("Checkout calls the ledger", "The ledger calls checkout"),
        ("Checkout calls the ledger", "Checkout is called by the ledger"),
        ("We moved from Redis to Postgres", "We moved from Postgres to Redis"),
        ("We use Redis", "We used Redis"),
        ("Write it in C++", "Write it in C#"),
        ("Serve it over http", "Serve it over https"),
        ("Read user_id", "Read user_ids"),
        ("Retry when status != 200", "Retry when status = 200"),
        ("Check that user !== null", "Check that user == null"),
        ("Run the script in ./deploy", "Run the script in ../deploy"),
        ("Run pytest ./tests", "Run pytest /tests"),
        ("The sample rate is .5", "The sample rate is 5"),
        ("Never commit .env", "Never commit env"),
        ("Query the `user` table", "Query the `users` table"),
        ("Use `;` as the delimiter", "Use `,` as the delimiter"),
        ('Never commit ".env"', 'Never commit "env"'),
        ('Use ";" as the delimiter', 'Use "," as the delimiter'),
        ("Run cd .. first", "Run cd . first"),
        ("Skip it if !(ready)", "Skip it if (ready)"),
        ("We chose plan A", "We chose plan"),
        ("Run lint before tests", "Run tests before lint"),
    ],
)
def test_different_statements_stay_apart(first, second):
    assert wording(first) != wording(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Clean up with `git branch -d`", "Clean up with `git branch -D`"),
        ("Run ls -r first", "Run ls -R first"),
        ("The cap is 80 Mb", "The cap is 80 MB"),
        ("The cap is 80Mb", "The cap is 80MB"),
        ("Sizes are in Gb", "Sizes are in GB"),
        ("The request is 500m", "The request is 500M"),
        ("Format it with %m", "Format it with %M"),
        ("Format it as yyyy-mm-dd", "Format it as yyyy-MM-dd"),
        ("Read userId", "Read userID"),
        ("Edit `makefile`", "Edit `Makefile`"),
        ("Set the level to debug", "Set the level to DEBUG"),
        ("Reach the broker over amqp", "Reach the broker over amqps"),
        ("Connect with redis", "Connect with rediss"),
        ("Query the user table", "Query the users table"),
    ],
)
def test_letter_case_and_a_final_s_can_make_another_statement(first, second):
    assert wording(first) != wording(second) or not is_same_statement(first, second)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("The upload limit is 20 MB", "The upload limit is now 200 MB", True),
        ("Carts live in Redis", "Carts live in Postgres.", True),
        ("Carts live in Redis", "Carts live in Redis", False),
        ("Carts live in Redis", "Sessions live in Redis", False),
        ("The search timeout is 5 s", "The export timeout is 90 s", False),
    ],
)
def test_another_value_for_the_same_subject_is_told_from_a_sibling(first, second, expected):
    assert gives_another_value(first, second) == expected
