import pytest
from hypothesis import given
from hypothesis import strategies as st
from secret_samples import INNOCENT, KNOWN_BY_CONTEXT, KNOWN_BY_LOOK, filled, shows

from loopwarden.redact import excerpt, masked_id, name_excerpt, printable

SECRET = "Zq8xWv3Kp0Lm7Rt5Yb2N"


@pytest.mark.parametrize(
    "template",
    [
        "curl -H 'Authorization: Basic {}' host",
        "got Bearer {}",
        "postgres://shop:{}@db/shop",
        "DB_PASSWORD={} ./run",
        '{{"api_key": "{}"}}',
        "deploy --token {}",
        "curl -u me:{} host",
        "mysql -u root -p{}",
        "ghp_{}",
        "sk-ant-{}",
        "xoxb-<time>-<time>-{}",
        "MIIEvQIBADANBgkqhkiG9w0BAQEF/{}+x7",
        "DB_PASS={}",
        "token: Bearer {}",
        "https://x.example/a?sig={}",
        "a" + " " * 945 + "ghp_{}",
        "eyJhbGciOiJIUzI1.{}.sig",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
        "x" * 145 + " token={}",
        "password=\x1b[1m{}",
    ],
)
def test_secrets_are_masked_even_across_the_cut(template):
    assert SECRET[:5] not in excerpt(template.format(SECRET))


@pytest.mark.parametrize(
    "text",
    [
        "test_token::test_expiry",
        "assert token == 3",
        "unexpected token in JSON",
        "/Users/Dev/work2/src/Components/NavBar2/IconButton",
        "test_pass: ok2",
    ],
)
def test_ordinary_words_stay(text):
    assert excerpt(text) == text


@pytest.mark.parametrize("template", KNOWN_BY_CONTEXT)
def test_a_secret_is_known_by_its_context(template):
    for seed in range(20):
        text, secret = filled(template, seed)
        assert not shows(secret, excerpt(text))


@pytest.mark.parametrize("template", KNOWN_BY_LOOK)
def test_nearly_every_random_value_is_known_by_its_look(template):
    samples = [filled(template, seed) for seed in range(200)]
    assert sum(shows(secret, excerpt(text)) for text, secret in samples) <= 10


@pytest.mark.parametrize("template", INNOCENT)
def test_evidence_stays_readable(template):
    for seed in range(20):
        text, _ = filled(template, seed)
        assert excerpt(text) == " ".join(text.split())


@pytest.mark.parametrize(
    ("template", "left"),
    [
        ("redis-cli -h cache -a <word> ping", "redis-cli -h cache -a [masked] ping"),
        ("A_TOKEN=<word> B=2 make && echo done", "A_TOKEN=[masked] B=2 make && echo done"),
        ("echo <word> | docker login --password-stdin", "echo [masked] | docker login --password-stdin"),
        ("git push https://<hex40>@host/a/b main", "git push https://[masked]@host/a/b main"),
    ],
)
def test_only_the_secret_goes(template, left):
    assert excerpt(filled(template)[0]) == left


@pytest.mark.parametrize("template", KNOWN_BY_CONTEXT + KNOWN_BY_LOOK)
def test_masking_twice_changes_nothing(template):
    """A case's command is an excerpt of a label, and `allow` is matched against both."""
    once = excerpt(filled(template)[0])
    assert excerpt(once) == once


def test_ids_with_secrets_stay_apart():
    ids = {masked_id(filled("worker-ghp_<mixed36>", seed)[0]) for seed in range(50)}
    assert len(ids) == 50
    assert all(id.startswith("[masked]") and masked_id(id) == id for id in ids)


@pytest.mark.parametrize(
    "template", ["main", "a<hex16>", "<uuid>", "<mixed24>", "call_<mixed200>", "ses_<mixed26>/toolu_<mixed24>"]
)
def test_ordinary_ids_stay(template):
    id, _ = filled(template)
    assert masked_id(id) == id


@pytest.mark.parametrize("template", ["toolu_AIza<mixed35>", "msg_01-ghp_<mixed36>", "call_1_sk-<mixed40>"])
def test_a_token_is_masked_behind_the_prefix_of_an_id(template):
    assert masked_id(filled(template)[0]).startswith("[masked]")


def test_a_folder_keeps_its_random_name_and_loses_a_token():
    folder, _ = filled("/srv/jobs/<mixed16>")
    assert name_excerpt(folder) == folder
    assert name_excerpt(filled("/srv/ghp_<mixed36>.d/app")[0]) == "/srv/[masked]/app"


def test_an_excerpt_is_one_short_line_without_control_codes():
    text = excerpt("\x1b]0;title\x07a\x1b[2J\nb\u202e" + "c" * 500)
    assert text.startswith("a b c")
    assert len(text) == 160


@given(st.text(), st.text(), st.integers(0, 1200), st.sampled_from(["ghp_{}", "password={}", "Bearer {}"]))
def test_no_part_of_a_secret_shows_wherever_it_stands(before, after, gap, template):
    text = excerpt(f"{before} and then {' ' * gap}{template.format(SECRET)} {after}")
    assert not any(SECRET[start : start + 5] in text for start in range(len(SECRET) - 4))
    assert len(text) <= 160
    assert printable(text) == text
