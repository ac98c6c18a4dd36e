import pytest
from textual.app import App
from textual.color import Color

from deep_tui.settings import load_settings
from deep_tui.ui import themes
from tests.support.library import at_home

THEME = '# Un thème sombre, réglé à la main\nprimary = "#ff8800"\n[variables]\ntext-muted = "White 60%"\n'


def installed(home, files, chosen="deep-dark"):
    (home / "themes").mkdir(parents=True)
    for name, content in files.items():
        (home / "themes" / name).write_bytes(content)
    app = App()
    return app, themes.install(app, load_settings(flags={"ui.theme": chosen}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_theme_loads_however_it_was_saved(home, encoding):
    app, problems = installed(home, {"Café Noir.TOML": THEME.replace("\n", "\r\n").encode(encoding)}, "Café Noir")
    assert problems == []
    assert (app.theme, app.current_theme.primary) == ("cafe-noir", "#FF8800")


async def test_the_users_theme_wins_and_broken_ones_are_set_aside(home):
    broken = {
        "a": ("primary = ", "Invalid value"),
        "b": ('primary = "blurple"', 'primary can\'t be "blurple"'),
        "c": ('primary = "red"\nbackgrund = "black"', "Did you mean background?"),
        "d": ("dark = true", "needs a primary colour"),
        "e": ('primary = "red"\n[variables]\nborder = "round; }"', "border can't be"),
        "f": ('primary = "red"\n[variables]\nlink-style = "wavy"', "text style"),
        "g": ('primary = "red"\nvariables = 3', "a table"),
        "h": ('primary = "red"\nbackground = "transparent"', "solid colour"),
    }
    files = {f"{name}.toml": text.encode() for name, (text, _) in broken.items()} | {"deep-dark.toml": THEME.encode()}
    app, (*problems, missing) = installed(home, files, "a")
    for problem, (name, (_, cause)) in zip(problems, broken.items(), strict=True):
        assert f"{name}.toml was set aside" in problem
        assert cause in problem
    assert 'no theme "a"' in missing
    assert (app.theme, app.current_theme.primary) == ("deep-dark", "#FF8800")


def contrast(*colours):
    """WCAG's ratio."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colour).normalized]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize(("name", "least"), [("deep-dark", 4.5), ("deep-light", 4.5), ("deep-contrast", 7)])
async def test_our_themes_are_legible(home, name, least):
    theme = installed(home, {}, name)[0].current_theme
    inks = [theme.foreground, theme.primary, theme.secondary, theme.accent, theme.success, theme.warning, theme.error]
    for ink in (*inks, theme.variables["text-muted"]):
        assert min(contrast(ink, paper) for paper in (theme.background, theme.surface, theme.panel)) >= least, ink


async def test_the_picker_previews_and_only_enter_saves(home):
    async with at_home() as user:
        app = user.app
        app.search_themes()
        await user.sees("deep-light")
        await user.press("down")
        assert app.theme == "deep-contrast"
        await user.press("escape")
        assert app.theme == load_settings().ui.theme == "deep-dark"
        (home / "themes").mkdir()
        (home / "themes" / "amber.toml").write_text(THEME)
        app.search_themes()
        await user.sees("deep-light")
        await user.press("down", "enter")
        assert app.theme == load_settings().ui.theme == "amber"
