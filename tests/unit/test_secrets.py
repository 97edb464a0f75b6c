import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meritmem.domain.secrets import has_secret, names_a_secret, redact, redact_json
from tests.unit.admission_examples import NAMES, fill, load

WORD = "hunter" + "2x"
TOKEN = fill("ghp_{A36}", random.Random(1))
PIECES = [
    "password",
    " is ",
    "=",
    ":",
    '"',
    " ",
    "\n",
    "token",
    "://a:",
    "@b",
    "密码是",
    "\u200b",
    "İ",
    "[redacted]",
]


@pytest.mark.parametrize("seed", range(10))
def test_secrets_are_found_whatever_their_random_part(seed):
    examples = [one for name in NAMES for one in load(name, seed)]
    assert [one for one in examples if has_secret(one["text"]) != (one["expect"] == "secret")] == []


@pytest.mark.parametrize(
    "form",
    [
        "the password is {}. Bye",
        "postgres://app:{}@db/app",
        "密码是{}，请保存",
        "sshpass -p {} ssh a",
        'pwd="{}"',
    ],
)
def test_only_the_secret_is_replaced(form):
    assert redact(form.format(WORD)) == form.format("[redacted]")


@pytest.mark.parametrize(
    ("form", "phrase"),
    [
        ("The password is {}. Bye", "Blue Horse {D2}"),
        ("the password is {} and the host is db1", "{L5}{D2} blue sky"),
        ("The wifi password is {}, tell guests.", "{W4}"),
        ("password={}\nuser=bob", "{W4}"),
        ("password={} user=bob", "{L4}{D2} {L4}"),
        ("My wifi password is {}.", "blue giraffe"),
        ("The password is {} and the user is bob.", "Copper Kettle"),
        ("The password is {} for the admin account.", "swordfish"),
        ("passphrase: {}", "My Dog Has {D1} Legs!"),
        ("The passphrase is {}.", "the {W3} jumps over the {W2}"),
        ("密码是 {} 请保存", "blue horse {D2}"),
        ('ssh-keygen -N "{}" -f id', "{W3}"),
    ],
)
def test_a_password_with_spaces_is_removed_whole(form, phrase):
    assert redact(form.format(fill(phrase, random.Random(0)))) == form.format("[redacted]")


@pytest.mark.parametrize(
    "talk",
    [
        "The password is visible during screen sharing",
        "The password is sent using TLS1.3",
        "The password is minimum 12",
        "The password is rather tricky.",
        "password: environment variable",
        "password (str): Database password",
        "The password is Anna's responsibility.",
        "The passphrase is the only thing protecting the backup drive.",
    ],
)
def test_talk_about_a_password_is_no_passphrase(talk):
    assert not has_secret(talk)


def test_a_long_value_is_removed_to_its_end():
    assert redact(fill("token={A500} ok", random.Random(0))) == "token=[redacted] ok"


def test_disguised_tokens_are_removed_whole():
    full_width = "".join(chr(ord(char) + 0xFEE0) for char in TOKEN)
    for disguised in (full_width, "\u200b".join(TOKEN)):
        assert redact(f"é\u200b {disguised} ok") == "é\u200b [redacted] ok"


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, WORD, TOKEN]) | st.text(max_size=3), max_size=12).map("".join))
def test_redaction_is_complete_and_changes_only_text_with_a_secret(text):
    clean = redact(text)
    assert not has_secret(clean)
    assert redact(clean) == clean
    assert TOKEN not in clean
    assert (clean != text) == has_secret(text)


def test_json_is_redacted_by_shape_and_by_name():
    harmless = {"token_count": 12, "key": "db.port", "password_file": "/run/pw", "auth": True}
    given_ = {"password": WORD, "pin": 4821, TOKEN: [TOKEN], "env": {"name": "DB_PASSWORD", "value": WORD}}
    assert redact_json(given_ | harmless) == harmless | {
        "password": "[redacted]",
        "pin": "[redacted]",
        "[redacted]": ["[redacted]"],
        "env": {"name": "DB_PASSWORD", "value": "[redacted]"},
    }


def test_a_slot_name_marks_a_bare_value_only():
    assert names_a_secret("db.password", WORD)
    assert not names_a_secret("db.password", "Kept in the vault and rotated monthly.")
    assert not names_a_secret("db.password", "${DB_PASSWORD}")
    assert not names_a_secret("db.host", WORD)
