"""Random passwords in the syntaxes that people paste, each written as its syntax requires."""

import json
import random
import shlex
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from xml.sax.saxutils import escape

_MARKS = "!#$%&()*+,-./:;<=>?@[]^_{|}~"
_WORDS = ("summer", "tulip", "dragon", "orchid", "falcon", "winter", "harbor", "maple")
_KEYS = (
    *("password", "DB_PASSWORD", "dbPassword", "smtp.password", "admin-password", "PGPASSWORD"),
    *("passwd", "MYSQL_PWD", "DB_PASS", "passphrase", "DB_PASSWORD_PROD", "client_secret"),
)


def _xml(password: str) -> str:
    return escape(password, {'"': "&quot;"})


def _single(password: str) -> str:
    return "'" + password.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _doubled(password: str) -> str:
    return "'" + password.replace("'", "''") + "'"


# How a password is written, whether it may hold quotes and spaces, and where it then stands.
_SYNTAXES: list[tuple[Callable[[str], str], bool, list[str]]] = [
    (
        str,
        False,
        [
            "KEY=VALUE",
            "The job sets KEY=VALUE before it starts.",
            "docker run -e KEY=VALUE shop",
            "Set `KEY=VALUE` first.",
            "[db]\nKEY = VALUE\nport = 5432",
            "db:\n  KEY: VALUE\n  user: app",
            "KEY: |\n  VALUE\nuser: app",
            "env:\n  - name: KEY\n    value: VALUE",
            "Server=db;User Id=app;Password=VALUE;Encrypt=true",
            "host=db user=app password=VALUE dbname=shop",
            "tool --password=VALUE --verbose",
            "tool --db-password VALUE --verbose",
            "java -Dshop.password=VALUE -jar shop.jar",
            "ENV KEY VALUE",
            "machine git.example login dev password VALUE",
            "requirepass VALUE",
            "**Password:** `VALUE`",
            "The password for the staging database is VALUE now.",
            "postgres://app:VALUE@db.example:5432/shop",
            "app:VALUE@tcp(db:3306)/shop?parseTime=true",
            "jdbc:oracle:thin:app/VALUE@db:1521/shop",
            "sqlplus -s app/VALUE@SHOP @close.sql",
            "expdp app/VALUE@SHOP schemas=shop",
            "mysql -u app -pVALUE shop",
            "curl -u app:VALUE https://shop.example",
        ],
    ),
    (
        json.dumps,
        True,
        [
            'connect(user="app", KEY=VALUE)',
            '{"KEY": VALUE, "user": "app"}',
            '{"user":"app","KEY":VALUE,"port":5432}',
            '[{"name": "KEY", "value": VALUE}]',
            '[{"value": VALUE, "name": "KEY"}]',
            "- name: KEY\n  value: VALUE",
            'config["KEY"] = VALUE',
            "const KEY: string = VALUE;",
            "KEY := VALUE",
            "#define KEY VALUE",
            "source.setPassword(VALUE);",
            'properties.put("KEY", VALUE);',
            'os.getenv("KEY", VALUE)',
            'variable "KEY" {\n  type = string\n  default = VALUE\n}',
        ],
    ),
    (_single, True, ["define('KEY', VALUE);", "['KEY' => VALUE, 'user' => 'app']"]),
    (_doubled, True, ["CREATE USER app IDENTIFIED BY VALUE;", "ALTER ROLE app PASSWORD VALUE;"]),
    (
        shlex.quote,
        False,
        [
            "export KEY=VALUE",
            "sshpass -p VALUE ssh db",
            "redis-cli -h cache -a VALUE ping",
            "sqlcmd -S db -U sa -P VALUE",
            "docker login -u dev -p VALUE registry.example",
            "keytool -list -storepass VALUE",
        ],
    ),
    (
        _xml,
        True,
        [
            "<server><KEY>VALUE</KEY></server>",
            '<login user="app" KEY="VALUE"/>',
            '<add key="KEY" value="VALUE" />',
            '<property name="KEY">VALUE</property>',
            "<name>KEY</name>\n<value>VALUE</value>",
        ],
    ),
    (
        lambda password: password.replace("|", "\\|"),
        False,
        [
            "| User | Password |\n| --- | --- |\n| app | VALUE |",
            "| Name | Value |\n| --- | --- |\n| Password | `VALUE` |",
        ],
    ),
]


@dataclass(frozen=True)
class Sample:
    syntax: str
    text: str
    # The password as the text spells it.
    written: str

    def leaks_in(self, masked: str) -> bool:
        """Any four characters of the password in a row count, unless the syntax has them too."""
        around = self.text.replace(self.written, "\0") + "[REDACTED_PASSWORD][REDACTED_SECRET]"
        bare = self.written.strip("\"'")
        pieces = (bare[at : at + 4] for at in range(len(bare) - 3))
        return any(piece in masked and piece not in around for piece in pieces)


def samples(seed: int, rounds: int) -> Iterator[Sample]:
    """Yield a new password in each syntax, in each round."""
    chance = random.Random(seed)
    for _ in range(rounds):
        for write, takes_any, templates in _SYNTAXES:
            for template in templates:
                written = write(_password(chance, _MARKS + "\"'\\` " * takes_any))
                text = template.replace("KEY", chance.choice(_KEYS)).replace("VALUE", written)
                yield Sample(template, text, written)


def _password(chance: random.Random, marks: str) -> str:
    """A third are of a word, a number and marks, as people choose them. The rest are random."""
    style = chance.randrange(3)
    if style == 0:
        word, number = chance.choice(_WORDS).title(), chance.randrange(10, 2030)
        before, after = chance.choice(("()", "[]", "{}", "<>", "_!", "@#", "$$", "-?", ".*"))
        return f"{word}{before}{number}{after}{chance.choice(('', '!x', 'Q'))}"
    alphabet = string.ascii_letters + string.digits + marks * (style == 2)
    return "".join(chance.choices(alphabet, k=chance.randint(10, 24))).strip().ljust(10, "7")
