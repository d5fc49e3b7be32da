"""Which hosts a setting, a script or a file spells, word by word of the vocabularies."""

import pytest

from auditor.network.dns import plugins, spelling


def shown(spelt):
    return [f"{each.form.name} {each.scheme} {each.host} {each.port}".split() for each in spelt]


HOST_WORDS = "host hostname server addr address endpoint url uri broker"
SCHEMES = "http ws https wss amqp dns grpc ldap mariadb mongodb+srv mqtt mysql nats postgresql"
ONLY_NAMED = """
    NO_PROXY IMAGE CERT_HOST TLS_SANS SNI CN ISSUER_URL AUDIENCE ALLOWED_HOSTS ORIGIN TRUSTED_HOSTS
    CORS_URL ADVERTISE_ADDR ANNOUNCE_HOST PUBLIC_URL EXTERNAL_URL DOMAIN SERVER_NAME DNS_NAME
    REDIRECT_URI LISTEN BIND_ADDR SUFFIX WHITELIST DB_PASSWORD API_SECRET API_TOKEN API_KEY
"""
CLIENTS = "pg_isready psql mysql mysqladmin mariadb mariadb-admin redis-cli valkey-cli"


def test_names_of_hosts():
    names = [f"DB_{word.upper()}{end}" for word in HOST_WORDS.split() for end in ("", "S")]
    assert {name: spelling.host_stem(name) for name in names} == dict.fromkeys(names, "DB_")
    assert spelling.host_stem("DB_NAME") is None


def test_names_that_dial_nothing():
    assert [name for name in ONLY_NAMED.split() if spelling.may_be_dialled(name, "db:5432")] == []
    values = ("db:5432", "db.shop.svc", "db", 5432)
    assert [spelling.may_be_dialled("PEER", each) for each in values] == [True, True, False, False]
    assert spelling.may_be_dialled("DB_HOST", "db")


@pytest.mark.parametrize("scheme", [*SCHEMES.split(), "rediss", "smtp", "tcp"])
def test_scheme_of_a_server(scheme):
    (found,) = spelling.in_setting("PEER", f"{scheme}://db/path")
    usual = {"http": 80, "ws": 80, "https": 443, "wss": 443}.get(scheme)
    assert (shown([found]), found.number, found.default_port) == (
        [["URL", scheme, "db"]],
        None,
        usual,
    )


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("PEER", "s3://bucket", ""),
        ("PEER", "s3://store:9000", "URL s3 store 9000"),
        ("DB_HOST", "s3://bucket", ""),
        ("DB_HOST", "db", "SETTING db"),
        ("DB_HOST", "use db", ""),
        ("DB_HOST", "use db:1", "SETTING db 1"),
        ("PEER", "db", ""),
        ("PEER", "db.shop.svc", "SHAPE db.shop.svc"),
        ("PEER", "db:52", ""),
        ("PEER", "db:53", "SHAPE db 53"),
        ("PEER", "db:${PORT}", ""),
        ("PEER", "# db:53\nmail:53", "SHAPE mail 53"),
        ("PEER", "http://user:word@db", "URL http db"),
        ("PEER", "user@db:53", "SHAPE db 53"),
        ("PEER", "user:word@db:53", ""),
        ("PEER", "http://user:wo/rd@db", ""),
        ("PEER", "http://user:wo@rd@db", ""),
        ("PEER", "http://us/er@db", "URL http db"),
        *(
            ("PEER", f"http://db-{blank}.shop", "URL http db-_.shop")
            for blank in ("${A}", "$(A)", "{{ a }}", "$A", "<a>", "{a}", "%s", "*", "__AB__")
        ),
    ],
)
def test_setting(name, text, expected):
    assert shown(spelling.in_setting(name, text)) == ([expected.split()] if expected else [])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("true\nncat -z db. 80", "db 80"),
        ("true # nc -z db 80", ""),
        ("nc -l db 80", ""),
        ("getent hosts db;", "db"),
        *((f"{client} -U me -h db", "db") for client in CLIENTS.split()),
        ("psql --host=db", "db"),
        ("psql; ssh -h db", ""),
    ],
)
def test_command(command, expected):
    found = shown(spelling.in_command(command))
    assert found == ([["SETTING", *expected.split()]] if expected else [])


def test_file():
    comments = [f"{mark} http://old" for mark in ("#", ";", "//", "/*", " *", "<!--", "--")]
    lines = ["a: http://db:80 mail:53", "b: http://db:80", "c: db.shop.svc:1", "origin: http://web"]
    found = spelling.in_file("\n".join([*lines, *comments]))
    assert shown(found) == [["URL", "http", "db", "80"], ["SHAPE", "db.shop.svc", "1"]]
    assert [each.line for each in found] == [1, 3]


def test_nginx():
    text = "upstream app {\n proxy_pass http://a.:80/x;\n uwsgi_pass b;\n # grpc_pass c;\n}"
    assert shown(spelling.passed_to(text)) == [["SETTING", "a", "80"], ["SETTING", "b"]]
    assert spelling.upstreams(text) == ["app"]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        (r"^(.*)\.corp\.example\.$", "x.corp.example"),
        (r"(?P<app>[a-z-]+)\.corp[.]example", "x.corp.example"),
        (r"\w+\.(?:corp|lab)\.example", "x.corp.example"),
        (r"\.corp\.example", None),
        (r"[0-9]+\.example", None),
        (r"example", None),
        (r"(a\.example", None),
    ],
)
def test_a_name_that_a_pattern_matches(pattern, name):
    assert plugins.name_matching(pattern, "x") == name
