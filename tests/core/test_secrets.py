import json

import pytest

from planner.core.secrets import mask, secrets_in

VALUE = "made-up-7f3a9c51d2"
LINES = ["-----BEGIN MADE UP-----", "bWFkZSB1cCBmb3IgYSB0ZXN0", "c2hvcnQ=", "-----END MADE UP-----"]


def masked(text, **environment):
    return mask(text, secrets_in(environment))


@pytest.mark.parametrize(
    "name",
    [
        *("GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "apiKey", "APIKEY", "PASSWD", "CREDENTIALS", "KEY"),
        *("npm_config__authToken", "SECRET_KEY_BASE", "DB_PASS", "MYSQL_PWD", "TOKEN2", "api-key", "OPENAIApiKey"),
    ],
)
def test_a_secret_is_known_by_its_name(name):
    assert masked(f"a {VALUE} b {VALUE}", **{name: VALUE}) == "a *** b ***"


@pytest.mark.parametrize(
    "name",
    [
        *("KEYBOARD_LAYOUT", "SSH_KEY_PATH", "TOKEN_FILE", "PASSWORD_STORE_DIR", "SSH_AUTH_SOCK", "PWD", "OLDPWD"),
        *("PATH", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "GIT_ASKPASS", "MONKEY", "GIT_CONFIG_KEY_0"),
    ],
)
def test_a_name_that_only_looks_so_is_left(name):
    assert masked(VALUE, **{name: VALUE}) == VALUE


def test_a_value_needs_twelve_characters():
    assert masked("elevenchars twelve-chars", A_KEY="elevenchars", B_KEY="twelve-chars") == "elevenchars ***"
    assert masked(" " * 20, A_KEY=" " * 12) == " " * 20


def test_nothing_is_left_of_secrets_that_nest_or_overlap():
    assert masked(f"<pre-{VALUE}-post>", A_KEY=VALUE, B_KEY=f"pre-{VALUE}-post") == "<***>"
    assert masked(f"<pre-{VALUE}-post>", A_KEY=f"pre-{VALUE}", B_KEY=f"{VALUE}-post") == "<***>"
    assert masked("ab" * 9, A_KEY="ab" * 6) == "***"


@pytest.mark.parametrize("name", ["DEPLOY_KEY", "DEPLOY_KEY_FILE"])
def test_a_value_of_several_lines_is_found_however_they_are_printed(name):
    environment = {name: "\n".join(LINES) + "\n"}
    for line_end in ("\n", "\r\n"):
        assert masked(f"<{line_end.join(LINES)}>", **environment) == "<***>"
    for printed in (json.dumps(environment), "".join(f"E   {line}\n" for line in LINES)):
        assert LINES[1] not in masked(printed, **environment)


def test_a_password_in_a_url_is_a_secret_whatever_the_name():
    environment = {"DATABASE_URL": "postgres://ada:long-password-7@db.invalid/x", "CACHE": "redis://:short@c.invalid"}
    assert secrets_in(environment) == {"long-password-7"}
