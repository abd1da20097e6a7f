"""Well-known technologies, their other spellings, and the category of each."""

import re
from functools import cache

# `Name=other=another` lists spellings. A `!` marks one that is also a common word, and so counts
# only with its capital.
_BY_CATEGORY = {
    "data store": """PostgreSQL=postgres=psql=pgsql, MySQL, MariaDB, SQLite=sqlite3, Oracle!,
        SQL Server=mssql, MongoDB=mongo, DocumentDB, DynamoDB, Cassandra, CockroachDB, CouchDB,
        Redis, Valkey, Memcached=memcache, Neo4j, Datomic, ClickHouse, BigQuery, Snowflake!,
        Redshift, DuckDB, InfluxDB, Firestore, etcd, S3=amazon s3=aws s3, MinIO, GCS, NFS, EFS,
        RDS, ElastiCache""",
    "search": "Elasticsearch=elastic search, OpenSearch, Solr, Meilisearch, Algolia, Typesense",
    "queue": "Kafka=apache kafka, RabbitMQ, SQS, SNS, NATS, Pulsar!, ActiveMQ, Kinesis, Pub/Sub",
    "task runner": "Celery, Sidekiq, Resque, Temporal!, Airflow, Dagster, Prefect!",
    "language": """Python, Java, Kotlin, Scala, Clojure, Golang, Rust!, Ruby, PHP, Perl, Elixir,
        Swift!, C++=cpp, C#=csharp, JavaScript, TypeScript""",
    "runtime": "Node.js=nodejs=Node!, Deno, Bun!, JVM, .NET=dotnet",
    "web framework": """Django, Flask, FastAPI, Litestar, Rails!=ruby on rails, Sinatra, Laravel,
        Spring Boot, Express!, Fastify, NestJS, Next.js=nextjs""",
    "ui framework": "React!=reactjs=react.js, Vue=vuejs=vue.js, Angular!, Svelte, jQuery, Ember!",
    "styling": "Bootstrap!, Tailwind=tailwindcss, Sass=scss, Material UI=materialui=mui",
    "bundler": "webpack, Vite, esbuild, Rollup!, Parcel!",
    "package manager": "npm, Yarn!, pnpm, pip, Poetry!, uv, Conda, Maven, Gradle, Bazel, Cargo!",
    "test runner": "pytest, unittest, Jest!, Vitest, Mocha!, JUnit, RSpec",
    "browser tests": "Playwright, Cypress, Selenium, Puppeteer",
    "linter": "ESLint, Prettier!, Ruff!, Flake8, Pylint, Black!, Biome!, RuboCop, mypy",
    "ci": """Jenkins, GitHub Actions, GitLab CI, CircleCI=circle ci, Travis CI=travis, Buildkite,
        TeamCity, Argo CD=argocd""",
    "forge": "GitHub, GitLab, Bitbucket, Gitea",
    "containers": "Docker, Podman",
    "orchestrator": "Kubernetes=k8s, Nomad!, ECS, EKS, GKE, EC2, Lambda!, Fargate, Cloud Run",
    "provisioning": "Terraform, OpenTofu, Pulumi, CloudFormation, Ansible, Puppet!, Chef!, Helm!",
    "cloud": "AWS=amazon web services, GCP=google cloud, Azure, Heroku, Vercel, Netlify, Hetzner",
    "proxy": "nginx, HAProxy, Envoy!, Traefik, Caddy!, Varnish!, ELB, ALB",
    "cdn": "Cloudflare, Fastly, CloudFront, Akamai",
    "monitoring": """Prometheus, Grafana, Datadog, New Relic, Sentry!, Splunk, Graphite!, Icinga,
        Nagios, Logstash, OpenTelemetry=otel, Honeycomb!""",
    "paging": "PagerDuty, Opsgenie",
    "identity": "Auth0, Okta, Keycloak, Cognito, LDAP, SAML, OAuth=oauth2, OpenID Connect=oidc",
    "secrets": "Vault!, SOPS, Secrets Manager, KMS",
    "payments": "Stripe!, Adyen, Braintree, PayPal",
    "mail": "SendGrid, Mailgun, Postmark!, SES",
    "api style": "REST!, GraphQL, gRPC, SOAP!",
    "format": "JSON, YAML, TOML, XML, CSV, Protobuf=protocol buffers, Avro, Parquet",
    "password hash": "bcrypt, scrypt, Argon2=argon2id, PBKDF2",
    "orm": "SQLAlchemy, Prisma, Hibernate!, Sequelize, TypeORM, ActiveRecord",
    "chat": "Slack!, Microsoft Teams, Discord!, Mattermost",
    "tracker": "Jira, Linear!, Trello, Asana",
}
_WORD = re.compile(r"\.NET\b|Pub/Sub|\w++(?:\.js\b|\+\+|#)?")
_ENTRIES = [
    (category, [" ".join(spelling.split()) for spelling in entry.split("=")])
    for category, entries in _BY_CATEGORY.items()
    for entry in entries.split(",")
]
_CATEGORIES = {names[0].rstrip("!"): category for category, names in _ENTRIES}
# Each spelling in lower case, with the usual name.
_SPELLINGS = {
    name.rstrip("!").casefold(): names[0].rstrip("!") for _, names in _ENTRIES for name in names
}
_COMMON_WORDS = {
    name[:-1].casefold(): name[:-1] for _, names in _ENTRIES for name in names if name[-1] == "!"
}
_PHRASE_STARTS = {spelling.split()[0] for spelling in _SPELLINGS if " " in spelling}


def canonical_technology(name: str) -> str | None:
    return _SPELLINGS.get(name.casefold())


@cache
def technology_aliases() -> dict[str, str]:
    """Map one-word spellings to the usual one, in lower case: `k8s` to `kubernetes`."""
    return {key: name.lower() for key, name in _SPELLINGS.items() if (key + name).isalnum()}


def category_of(name: str) -> str | None:
    """Return what a technology is for, such as `queue` for Kafka."""
    return _CATEGORIES.get(canonical_technology(name) or "")


def find_technologies(text: str) -> list[tuple[str, int, int]]:
    """Return the canonical name, start and end of each technology that the text names."""
    words = list(_WORD.finditer(text))
    found, index = [], 0
    while index < len(words):
        start = words[index].start()
        longest = 3 if words[index][0].casefold() in _PHRASE_STARTS else 1
        for count in range(min(longest, len(words) - index), 0, -1):
            end = words[index + count - 1].end()
            written = text[start:end]
            folded = written.casefold()
            if folded in _SPELLINGS and _COMMON_WORDS.get(folded, written) == written:
                found.append((_SPELLINGS[folded], start, end))
                index += count - 1
                break
        index += 1
    return found
