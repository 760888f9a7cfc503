"""What prompts and the agent's messages are taken to say."""

import re
import time
import unicodedata
from itertools import product
from string import ascii_lowercase

import msgspec
import pytest
from scenario import DATA, person

from loopwarden.decoding.prompts import prompt_from
from loopwarden.engine.observing.prompts import observe_prompt
from loopwarden.engine.speech.claims import claim_in
from loopwarden.engine.speech.languages import LANGUAGES
from loopwarden.engine.speech.lexicon import keys_of, vocabulary_of
from loopwarden.engine.speech.topic import are_alike, topic_of

ROWS = re.findall(r"^(!?)(\w+) ([\w-]+): (.+)$", (DATA / "phrases.txt").read_text(encoding="utf-8"), re.MULTILINE)
PROMPTS = [(name, meaning, text) for wrong, name, meaning, texts in ROWS if not wrong for text in texts.split(" | ")]
KNOWN_WRONG = [(meaning, text) for wrong, _, meaning, text in ROWS if wrong]
NAMES = [language.name for language in LANGUAGES]
LOG = "\n".join(f"12:00:{second:02} INFO worker {second} picked up a job from the queue" for second in range(40))

WAYS_TO_TYPE = {
    "upper case": str.upper,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "wide punctuation": lambda text: text.replace(",", "\N{FULLWIDTH COMMA}") + "\N{FULLWIDTH EXCLAMATION MARK}",
    "after a picture": "[Image #1] {}".format,
    "after a slash command": "/debug {}".format,
    "in tags": "<user_query>\n{}\n</user_query>".format,
    "before a log": lambda text: f"{text}\n```\n{LOG}\n```",
    "after a log": lambda text: f"```\n{LOG}\n```\n{text}",
}


def meaning_of(text):
    seen = observe_prompt(person(text))
    meanings = {
        "complaint": seen.complaint,
        "implied": seen.says_still,
        "fault": seen.describes_fault,
        "solved": seen.says_solved,
        "go-on": not seen.new_task,
    }
    return next((meaning for meaning, holds in meanings.items() if holds), "other")


def topic(text):
    return observe_prompt(person(text)).topic


@pytest.mark.parametrize("language", NAMES)
def test_each_language(language):
    expected = {text: meaning for name, meaning, text in PROMPTS if name == language}
    assert {"complaint", "solved", "other"} <= set(expected.values())
    assert {text: meaning_of(text) for text in expected} == expected


@pytest.mark.parametrize(("meaning", "text"), KNOWN_WRONG)
def test_what_is_known_to_be_read_wrongly(meaning, text):
    assert meaning_of(text) != meaning


@pytest.mark.parametrize("typed", WAYS_TO_TYPE.values(), ids=WAYS_TO_TYPE)
def test_a_complaint_however_it_is_typed(typed):
    complaints = [typed(text) for _, meaning, text in PROMPTS if meaning == "complaint"]
    assert [text for text in complaints if meaning_of(text) != "complaint"] == []


@pytest.mark.parametrize("text", [f"{LOG}\nstill broken", f"still broken\n{LOG}", f"{LOG}\n还是不行"])
def test_a_complaint_beside_a_bare_log(text):
    assert meaning_of(text) == "complaint"


@pytest.mark.parametrize(
    "text",
    [
        "Explain this:\n```\nwarning: the lock is still not free\n```",
        "What does this mean?\n> the cache is still broken",
        "Rename `still not ready` to `pending`",
        "Look at docs/still-broken.md",
    ],
)
def test_what_is_quoted_is_no_complaint(text):
    assert meaning_of(text) == "other"


@pytest.mark.parametrize("language", LANGUAGES, ids=NAMES)
def test_every_stem_is_long_enough_to_be_found(language):
    stems = [key for key in vocabulary_of(language) if key.endswith("*")]
    assert [stem for stem in stems if stem not in keys_of(stem.removesuffix("*"))] == []


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("The invoice table overflows", "invoices overflow their table on my phone", True),
        ("The invoice table overflows", "The avatar upload crashes", False),
        ("购物车总价不对", "購物車裡的總價是錯的，购物车总价没更新", True),  # noqa: RUF001
        ("购物车总价不对", "头像上传失败", False),
        ("It is broken", "It is broken", False),
    ],
)
def test_topics(one, other, alike):
    assert are_alike(topic(one), topic(other)) == alike


def test_a_topic_fits_many_words():
    words = map("".join, product(ascii_lowercase, repeat=3))
    secret = topic_of(["key"])
    assert sum(topic_of([word]) == secret for word in words) > 30


def test_only_words_from_the_tables_are_kept():
    stored = msgspec.json.encode(observe_prompt(person("Zanzibar still does quietly not load for Acme"))).decode()
    assert '"complaint":"still not load"' in stored
    assert not re.search("Zanzibar|quietly|Acme", stored)


@pytest.mark.parametrize("piece", ["a", "ok ", "`", '"', "a/", "a.", "<a ", "还", "not ", "```\n", "\ufdfa", "\ud800"])
def test_a_huge_prompt_is_quick(piece):
    started = time.process_time()
    assert observe_prompt(person(f"Still broken.\n{piece * 300_000}")).complaint == "Still broken"
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    ("message", "is_fixed", "asks"),
    [
        ("Fixed the stacking order.", True, False),
        ("I restarted the server. Does it work now?", True, False),
        ("Fixed. Shall I commit?", True, True),
        ("已修復，請再試一次。", True, False),  # noqa: RUF001
        ("Which database do you use?", False, True),
        ("Here is the plan.", False, False),
    ],
)
def test_an_agents_claim(message, is_fixed, asks):
    assert claim_in(message) == (is_fixed, asks)


@pytest.mark.parametrize(
    ("arguments", "typed"),
    [("\n<command-args>still <b> fails</command-args>", "/debug still <b> fails"), ("", "/debug")],
)
def test_a_slash_command_in_a_transcript_is_read_as_its_hook_had_it(arguments, typed):
    recorded = f"<command-message>debug</command-message>\n<command-name>/debug</command-name>{arguments}"
    assert prompt_from(recorded) == prompt_from(typed)


def test_a_hosts_instruction_is_not_the_persons():
    assert prompt_from("<system-instruction>Rename the branch.</system-instruction>\nnope").text == "nope"
