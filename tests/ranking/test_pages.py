from dataclasses import astuple

from deep_tui import paths
from deep_tui.ranking import pages

TEXT = "".join(
    f"## Pump {number}\n\nIt lifts water into the Oberland basin every spring.\n\n"
    f"| Year | Litres |\n| --- | --- |\n| 2021 | {number},500 |\n\n"
    for number in range(600)
)


def analysed_anew():
    pages._page.cache_clear()
    return astuple(pages._page("Pumps", "pumps 2021", TEXT, "en"))


def test_a_long_file_comes_back_from_the_cache_as_it_was(monkeypatch):
    first = analysed_anew()
    monkeypatch.delattr(pages, "split_passages")
    assert analysed_anew() == first


def test_a_cache_that_cannot_be_used_changes_nothing():
    first = analysed_anew()
    (cache := paths.cache_dir() / "pages.sqlite").unlink()
    cache.mkdir()
    assert analysed_anew() == first
