import pytest

from deep_tui.text.words import language_of, names_in, terms


def test_inflections_meet_and_small_words_go():
    assert terms("How do the readers block?") == terms("reader blocking")
    assert terms("книгами") == terms("книга")
    assert terms("Die Häuser", "de") == terms("Haus", "de")


def test_versions_and_language_names_stay_whole():
    assert terms("C++ and C# in 3.11") == ["c++", "c#", "3.11"]


def test_a_small_word_used_as_a_name_is_kept():
    assert terms('Start with the "with" statement') == ["start", "with", "statement"]


def test_scripts_without_spaces_become_pairs():
    assert terms("预写日志WAL") == ["预写", "写日", "日志", "wal"]


def test_vowel_marks_do_not_cut_a_word():
    assert terms("हिन्दी भाषा") == terms("हिन्दी भाषाओं") == ["हिन्द", "भाष"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Was Die Hard a film?", "en"),
        ("Who was 毛泽东 and what did he write about?", "en"),
        ("", "en"),
        ("Wie funktioniert das WAL in SQLite?", "de"),
        ("Quelle est la capitale de la France et pourquoi ?", "fr"),
        ("SQLite 的预写日志如何工作？", "zh"),
        ("ログはどのように動きますか", "ja"),
        ("Как работает WAL?", "ru"),
        ("Як працює тепловий насос?", "uk"),
        ("Jak działa pompa ciepła?", "pl"),
        ("Ist Kaffee gesund?", "de"),
        ("比较 PostgreSQL 和 MySQL", "zh"),
        ("git rebase vs merge", "en"),
    ],
)
def test_language(text, code):
    assert language_of(text) == code


def test_a_word_that_only_opens_a_sentence_is_no_name():
    assert names_in("Readers wait. The Bank of England uses SQLite.") == ["Bank of England", "SQLite"]
