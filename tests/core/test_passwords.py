"""Secrets without a known shape, which only their key or their place gives away."""

import random

import pytest

from bench.passwords import samples
from teamlore_core.redaction import redact, redact_fields

PASSWORDS = ("Summer(2024)!x", "Xk[9fQ2mZp7w", "c9Vm2LxR7jhw", "$ecr3t.Pw", "{a9}Zq_7=x", "hunter2")
PLACES = r"""
password="§" and then
DB_PASSWORD=§ before it starts.
(with DB_PASSWORD=§), then
"env": ["DB_PASSWORD=§","MODE=fast"]
{password: §, user: app}
auth: { user: 'app', pass: '§' }
"{\"password\": \"§\", \"user\": \"app\"}"
"USER=app\nPASSWORD=§\nPORT=5432"
password: str = "§"
var password string = "§"
char password[] = "§";
password = b'§'
password = '''§'''
password=“§”
password: SecretStr = SecretStr("§")
let password = String::from("§");
$db_password = '§';
$env:DB_PASSWORD = "§"
:password => "§"
password <- "§"
if password == "§":
process.env.DB_PASSWORD || "§"
builder.password("§").build()
System.setProperty("javax.net.ssl.keyStorePassword", "§");
monkeypatch.setenv("DB_PASSWORD", "§")
define( "DB_PASSWORD", "§" );
requests.get(url, auth=("app", "§"))
DriverManager.getConnection(url, "app", "§");
new NetworkCredential("app", "§")
<db:Password encrypted="false">§</db:Password>
<password><![CDATA[§]]></password>
<password>⏎  §⏎</password>
<key>Password</key>⏎<string>§</string>
<property name="password"><value>§</value></property>
<input type="password" name="pw" value="§">
<add value="§" key="ClearTextPassword" />
- value: §⏎  name: DB_PASSWORD
- name: DB_PASSWORD␍⏎  value: '§'␍⏎- name: MODE
+  - name: DB_PASSWORD⏎+    value: §
- { name: DB_PASSWORD, value: "§" }
{"ParameterKey": "DBPassword", "ParameterValue": "§"}
ParameterKey=DBPassword,ParameterValue=§
aws ssm put-parameter --name /shop/db/password --value § --type SecureString
kubectl create secret generic db --from-literal=password=§ -n shop
helm install --set db.password=§,replicas=2 shop
jdbc:mysql://db/shop?user=app&password=§&x=1
Driver=x;Uid=app;Pwd=§;Initial Catalog=shop
NEO4J_AUTH=neo4j/§
mongodb+srv://app:§@cluster.example/shop?appName=a@b
mysql://dev@corp:§@db.example/shop
["amqp://app:§@one","amqp://two"]
Connect as app:§@db.example:3306/shop today.
app:§@unix(/run/mysql.sock)/shop
app:§@/shop
sqlplus app/§ as sysdba
sqlplus -S "app/§@//db:1521/shop"
rman target sys/§@SHOP
SQL> conn app/§
sqlldr userid=app/§@SHOP control=a.ctl
ALTER USER app IDENTIFIED BY §;
create user 'app'@'%' identified with mysql_native_password by '§';
create role app with login password '§';
mysqldump -u root \⏎  -p'§' shop
mongosh -u app -p § shop
ldapsearch -D cn=admin -w § -b dc=shop
smbclient //files/shop -U app%§
htpasswd -bc .htpasswd app §
rabbitmqctl add_user app §
openssl pkcs12 -in a.p12 -passin pass:§
echo '§' | docker login -u dev --password-stdin
echo "app:§" | chpasswd
ConvertTo-SecureString "§" -AsPlainText -Force
New-Login -Password § -Force
| DB_PASSWORD | yes | § |
|user|password|⏎|-|-|⏎|dev||⏎|app|§|
Password (staging): §
I changed the password to § today.
mysqli_connect("localhost", "root", "§", "shop");
- name: "DB_PASSWORD" # of the shop⏎  value: "§"
password:⏎  §⏎user: app
password: &shared §
The login is admin / § on staging.
credentials: admin:§
net user dev § /add
db2 connect to SHOP user app using §
ssh-keygen -t ed25519 -N '§'
SET PASSWORD FOR 'app'@'%' = '§';
Passwort: §
密码：§，然后
username/password: app/§
""".strip().split("\n")

SECRETS = [
    ("GITHUB_TOKEN={}", "abcdefghijkl", "TOKEN"),
    ("token={}", "q7Zt41LkW0", "TOKEN"),
    ("accessToken: '{}'", "Jm30xVd7Qe5sLr2b", "TOKEN"),
    ("//registry.example/:_authToken={}", "0d2f6c1e-77aa-4b1c-9d0e-5a3b2c1d0e9f", "TOKEN"),
    ("password_reset_token={}", "q7Zt41LkW0pcv9Xe", "TOKEN"),
    ("CACHE_PASSWORD={}", "tulip", "PASSWORD"),
    ("next_auth_token={}", "q7Zt41LkW0pcv9Xe", "TOKEN"),
    ("use {} here", "acme_live_" + "a1B2c3D4" * 5, "TOKEN"),
    ("STRIPE_KEY={}", "0f3a9c71d2e84b56a0f3a9c71d2e84b5", "API_KEY"),
    ("SECRET_KEY = '{}'", "django-insecure-x(2$k[!9", "API_KEY"),
    ("JWT_SECRET={}", "super_secret", "SECRET"),
    ("password: ${{DB_PASSWORD:-{}}}", "tulip", "PASSWORD"),
    ("[db]\npassword = {}\nport = 1", "correct horse battery", "PASSWORD"),
    ("POSTGRES_PASSWORD: {}", "mysecretpassword", "PASSWORD"),
    ("password: {}", "84120953", "PASSWORD"),
    ("<password>{}</password>", "tulip", "PASSWORD"),
    ("define('DB_PASSWORD', '{}');", "tulip", "PASSWORD"),
    ("sqlplus scott/{}@orcl", "tiger", "PASSWORD"),
    ("root:{}@tcp(db:3306)/shop", "tulip", "PASSWORD"),
    ("password='{}' next", "pässwört für alle", "PASSWORD"),
]

HARMLESS = r"""
pad_token="<|padding|>" and eos_token='</s>', mask_token="[MASK]", unk_token=tokenizer.unk_token
tokenizer.pad_token = tokenizer.eos_token
bos_token="<|begin_of_text|>", additional_token="<|im_start|>", token="[CLS]"
page_token=next_cursor and nextPageToken: "CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA"
ContinuationToken=1ueGcxLPRx1Tr and the page token: CiAKGjBpNDd2Nmp2Zml2
cancellation_token=shutdown_signal, lexer_token=IDENTIFIER, token=current_item
token = tokens[i + 1]; access_token = response.json()["access_token"]
csrf_token={{ csrf_token }} and token: ${{ secrets.GITHUB_TOKEN }}
PAGE_TOKEN=abc123def456 MAX_TOKENS=100000000 token_type=bearer_v2 TOKEN_URL=https://a.example/t
connect(password=db_password, api_key=settings.api_key, secret=load_secret("db"))
password = getpass.getpass("Password: ") or input("Password: ")
print("password=" + password, "token: ", token)
password = os.environ.get("DB_PASSWORD", "")
password = args.pw; self.password = password
const password = process.env.DB_PASSWORD;
{ password: newPassword, user }
password: Optional[str] = None
password: SecretStr
password:⏎  min_length2: 12⏎login: docs/v2a/login.md
PASSWORD_FILE=/run/secrets/db and DB_PASSWORD=/run/secrets/db_password
password_min_length: 12 and PASSWORD_RESET_TIMEOUT=3600s
DB_PASSWORD=$(cat /run/secrets/db) or DB_PASSWORD=$DB_PASS or password=%DB_PASSWORD%
password: <your password here> or password=<PASSWORD> or password="your-password"
<password>${env.DB_PASSWORD}</password> and <password></password> and <password/>
Run login <user> <password> and then <b>wait</b>
mysql -u root -p shop; mkdir -p build; docker run -p 8080:80 shop
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db⏎      key: password
- name: MODE⏎  value: fast⏎- name: DB_PASSWORD⏎- name: HOST⏎  value: db-1
secretName: shop-tls-2024 and existingSecret: shop-db
fields = ["password", "email"]; form.get("password", "")
{"password": "Enter your password", "pass": true, "first_pass": "skipped"}
bypass=enabled compass: north-7 PWD=/home/dev/shop
cache_key=3f786850e387550fdab836ed7e6dc881 and primary_key=order_id2024, key: F11
public_key = "AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoq"
| Name | Meaning |⏎| - | - |⏎| `password` | The user's password, SHA-256 hashed |
The password (see below) is *never* logged; reset the password via OAuth2 or `reset_password()`.
shop:1.4@sha256:3f786850e387550fdab836ed and npm:@scope/pkg@1.2.3 and a:b@c
postgres://user:password@host/db and https://example.com:8443/@dev
Use sqlplus / as sysdba, and connect client/server pairs.
src/auth/password.py:120 and tests/test_token.py::test_v2_login
""".strip().split("\n")


def lines(text):
    return text.replace("␍", "\r").replace("⏎", "\n")


@pytest.mark.parametrize("place", PLACES)
def test_a_password_is_masked_and_what_stands_around_it_kept(place):
    for password in PASSWORDS:
        masked = redact(lines(place).replace("§", password))
        assert password not in masked
        if "username/" not in place and "NEO4J" not in place:  # There, the user goes with it.
            assert masked == lines(place).replace("§", "[REDACTED_PASSWORD]")
        assert redact(masked) == masked


@pytest.mark.parametrize(("place", "secret", "kind"), SECRETS)
def test_the_key_decides_what_counts_as_a_secret(place, secret, kind):
    assert redact(place.format(secret)) == place.format(f"[REDACTED_{kind}]")


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_has_a_telling_key_survives(text):
    assert redact(lines(text)) == lines(text)


def test_no_generated_password_leaks_in_any_syntax():
    for sample in samples(seed=0, rounds=50):
        masked = redact(sample.text)
        assert not sample.leaks_in(masked), sample.text
        assert redact(masked) == masked


def test_masking_any_mixture_twice_changes_nothing():
    chance = random.Random(0)
    texts = [lines(each).replace("§", chance.choice(PASSWORDS)) for each in PLACES + HARMLESS]
    for _ in range(1000):
        cut = (
            each[chance.randrange(9) : chance.randrange(20, 90)] for each in chance.sample(texts, 3)
        )
        once = redact(chance.choice((" ", "\n", "")).join(cut))
        assert redact(once) == once


def test_a_diff_keeps_its_lines():
    diff = "@@ -1,2 +1,2 @@\n   - name: DB_PASSWORD\n-    value: tulip\n+<password>\n+x9!\n"
    masked = redact_fields({"diff": diff})["diff"]
    assert "tulip" not in masked
    assert [line[:1] for line in masked.split("\n")] == [line[:1] for line in diff.split("\n")]
