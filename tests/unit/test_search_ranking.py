"""What ranks first and what is left out, with the default model. The examples are model-written."""

from datetime import UTC, datetime, timedelta

import pytest

from meritmem.domain.memory import Memory
from meritmem.domain.selection import Selection
from meritmem.search.index import SearchIndex
from meritmem.search.onnx_embedder import OnnxEmbedder

pytestmark = pytest.mark.usefixtures("either_size")
NOW = datetime(2025, 6, 15, tzinfo=UTC)
EMBEDDER = OnnxEmbedder()
PARAPHRASES = {
    "The production database listens on port 5433.": "how do I connect to postgres in prod",
    "Priya is allergic to peanuts.": "any dietary restrictions?",
    "My car is a 2019 Honda Civic.": "what vehicle do I drive",
    "Secrets are kept in Vault.": "where do we store credentials",
    "I have a golden retriever called Biscuit.": "do I own any pets",
}


def search(entries, query):
    """Entries are texts, or a text and its memory's other fields."""
    index = SearchIndex(EMBEDDER.name)
    for number, entry in enumerate(entries):
        content, fields = (entry, {}) if isinstance(entry, str) else entry
        base = {"agent_id": "ann", "source_app": "test", "created_at": NOW - timedelta(days=200)}
        [vector] = EMBEDDER.embed([content])
        index.put([Memory(id=f"mem_{number:026x}", content=content, embedding=vector, **base, **fields)])
    return index.search(query, EMBEDDER.embed([query])[0], Selection(NOW, "ann"), 10)


def numbers(hits):
    return [int(hit.memory_id[4:], 16) for hit in hits]


def ranks(entries, query):
    return numbers(search(entries, query).memories)


def on(month, day):
    return {"occurred_at": datetime(2025, month, day, tzinfo=UTC)}


@pytest.mark.parametrize(("number", "content"), list(enumerate(PARAPHRASES)))
def test_a_paraphrase_is_found_in_a_tiny_workspace(number, content):
    assert ranks([content], PARAPHRASES[content]) == [0]
    assert ranks(PARAPHRASES, PARAPHRASES[content])[0] == number


@pytest.mark.parametrize("query", ["how do volcanoes form", "medieval French poetry", "今天天气", "?!", "🙂", ""])
def test_an_unrelated_query_finds_nothing(query):
    assert ranks(PARAPHRASES, query) == []


def test_unrelated_notes_of_the_same_run_are_left_out():
    assert ranks([(content, {"run_id": "r"}) for content in PARAPHRASES], "peanut allergy") == [1]


@pytest.mark.parametrize(
    ("query", "exact", "lookalike"),
    [
        (
            "getUserById",
            "Cache misses in the profile page come from api.getUserById().",
            "Get the user by id.",
        ),
        ("getuserbyid", "getUserById is slow.", "getUserByEmail is slow."),
        ("getUser", "Never call getUser inside the render loop of a page.", "Call getUsers."),
        (
            "why do I get ERR_CONN_RESET",
            "The proxy causes net::ERR_CONN_RESET.",
            "I get ERR_CONN_REFUSED on reset.",
        ),
        (
            r"C:\apps\pay\config.yaml",
            r"Ask Lee before you touch c:\apps\pay\config.yaml.",
            r"C:\apps\config\pay.yaml",
        ),
        ("src/auth/login.py", "The crash is at /repo/src/auth/login.py:42 on retry.", "src/login/auth.py"),
        ("PROJ-142", "Lee fixed the rounding of totals in PROJ-142 last spring.", "PROJ-1420"),
        ("10.0.3.7", "The bastion that we reach the cluster through is 10.0.3.7.", "10.0.7.3"),
    ],
)
def test_an_exact_identifier_ranks_first(query, exact, lookalike):
    assert ranks([lookalike, exact, *PARAPHRASES], query)[0] == 1


@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("备份", "数据库每晚自动备份", "用户喜欢深色主题"),
        ("我的猫叫什么", "用户养了一只猫", "部署在每周四进行"),
        ("バックアップ", "データベースは毎晩バックアップされます", "会議は月曜日です"),
        ("백업", "데이터베이스는 매일 밤 백업됩니다", "회의는 월요일입니다"),
        ("ฐานข้อมูล", "สำรองฐานข้อมูลทุกคืน", "ประชุมวันจันทร์"),
        ("резервная копия", "Резервные копии делаются ночью", "Встреча в понедельник"),
        ("बैकअप", "डेटाबेस का बैकअप हर रात होता है", "बैठक सोमवार को है"),
        ("zurich", "Das Büro ist in ZÜRICH", "Use tabs"),
    ],
)
def test_other_scripts_are_found_by_their_words_alone(query, wanted, other):
    assert ranks([other, wanted], query) == [1]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("what broke on 3 March 2025", 0),
        ("what broke on 2025-04-20", 1),
        ("what broke in April", 1),
        ("what broke yesterday", 2),
        ("what happened yesterday", 2),
        ("what broke in January", 3),
    ],
)
def test_a_date_in_the_query_picks_among_similar_memories(query, first):
    entries = [
        ("The build broke.", on(3, 3)),
        ("The deploy broke.", on(4, 20)),
        ("The login page broke.", on(6, 14)),
        ("The mailer broke last month.", on(2, 25)),
    ]
    assert ranks(entries, query)[0] == first


def test_a_date_alone_does_not_beat_the_right_topic():
    entries = [("The staging database was restarted.", on(6, 15)), "The production database uses port 5433."]
    assert ranks(entries, "which port does the database use today")[0] == 1


def test_an_answer_is_found_through_the_question_before_it_and_by_who_speaks():
    turns = [
        "Tom: Morning! Lovely day.",
        "Maria: It is. Which instrument are you learning?",
        "Tom: Mostly my grandfather's old Gibson, since March.",
        "Maria: Nice, see you later.",
    ]
    query = "Which instrument is Tom learning?"
    in_run = {hit.memory_id: hit for hit in search([(t, {"run_id": "r"}) for t in turns], query).memories}
    answer = in_run[f"mem_{2:026x}"]
    assert answer in list(in_run.values())[:2]
    assert answer.why["neighbours"] > 0
    assert answer.why["subject"] > 0


def test_a_trailing_tag_barely_changes_relevance():
    twins = [f"Forecast: gives the air quality for any zip code. (setup {tag})" for tag in "AB"]
    first, second = search([*twins, *PARAPHRASES], "is the air clean in 10001?").memories[:2]
    assert sorted(numbers([first, second])) == [0, 1]
    assert first.relevance - second.relevance < 0.03


def test_procedures_are_ranked_apart_at_most_three_and_only_if_related():
    procedures = [(f"Rotate the {name} password", {"kind": "procedure"}) for name in ("db", "VPN", "mail", "CI")]
    entries = ["Passwords are rotated monthly.", *procedures, ("Bake sourdough", {"kind": "procedure"})]
    found = search(entries, "rotate the VPN password")
    assert numbers(found.memories) == [0]
    assert len(found.procedures) == 3
    assert numbers(found.procedures)[0] == 2
    assert numbers(search(entries, "sourdough").procedures) == [5]


def test_a_word_at_the_end_of_the_longest_memory_is_found():
    long = "The service restarts often. " * 140 + "Blame Zookeeper."
    assert ranks([long, *list(PARAPHRASES) * 10], "zookeeper")[0] == 0


def test_an_identifier_at_the_end_of_the_longest_query_is_found():
    query = "Here is the whole log of the run, which I cannot make sense of. " * 300 + "ERR_CONN_RESET"
    assert ranks([*PARAPHRASES, "ERR_CONN_RESET means that the proxy is down."], query)[0] == 5
