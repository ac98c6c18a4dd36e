"""Take the pictures in this folder, by pressing keys in the real app while it really researches.

The built-in analyst reads the testbed's manuals, or the demo's pages where there is no testbed. Chromium paints the
pictures, in Fira Code if that is installed.

Given the folder of a saved session, it takes only report.png and revising.png, from that session:
make screenshots ARGS=FOLDER
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import rig
from deep_tui import paths
from deep_tui.demo import DEMO_QUESTION, demo_settings
from deep_tui.settings import load_settings
from deep_tui.ui.app import DeepTuiApp
from screenshots import table
from tests.support.keyboard import User

HERE = Path(__file__).parent
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 240
WIDE, LOW, NARROW, SMALL = (150, 42), (150, 32), (100, 28), (80, 24)


@dataclass(frozen=True)
class Story:
    question: str
    steers: tuple[str, ...]
    other_questions: tuple[str, ...]


ON_THE_TESTBED = Story(
    "How do SQLite and PostgreSQL handle write-ahead logging, locking and vacuuming?",
    ("/add Checkpoints", "/drop Vacuuming"),
    (
        "When should I use git rebase rather than git merge?",
        "How does Apache choose a virtual host for a request?",
        "How does asyncio cancel a task?",
        "Which index types does PostgreSQL have?",
    ),
)
IN_THE_DEMO = Story(
    DEMO_QUESTION,
    ("/add Exception groups",),
    ("How are names resolved in nested functions?", "What does the match statement do?"),
)


@contextmanager
def setting():
    flags = {"model.name": "none"}
    if not rig.TESTBED.is_dir():
        yield demo_settings(load_settings(flags=flags)), IN_THE_DEMO
        return
    with rig.testbed(search_delay=0.5, page_delay=1) as testbed:
        sites = {"search.allowed_domains": [f"127.0.1.{number}" for number in range(1, 6)]}
        yield load_settings(flags=flags | testbed | sites), ON_THE_TESTBED


def paint(svg: str, picture: Path) -> None:
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)  # it would be downloaded
    width, height = (round(float(side)) for side in re.search(r'viewBox="0 0 (\S+) (\S+?)"', svg).groups())
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        page.write_text(f'<meta charset="utf-8"><body style="margin:0">{svg}', encoding="utf-8")
        options = [f"--screenshot={picture}", f"--window-size={width},{height}", f"--user-data-dir={folder}"]
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
        look = ["--hide-scrollbars", "--disable-lcd-text", "--default-background-color=00000000"]
        look.append("--run-all-compositor-stages-before-draw")  # or a busy machine leaves tiles unpainted
        command = [BROWSER, "--headless", "--no-sandbox", *look, *offline, *options, page.as_uri()]
        subprocess.run(command, check=True, capture_output=True)
    print(f"{picture.relative_to(HERE.parent)}, {picture.stat().st_size // 1024} kB")


class Photographer(User):
    def __init__(self, app, pilot):
        super().__init__(app, pilot)
        self.pictures: dict[str, str] = {}

    async def take(self, name: str) -> None:
        self.app.clear_notifications()
        await asyncio.sleep(0.4)
        self.pictures[name] = self.app.export_screenshot(title="deep-tui", simplify=True)

    async def ask(self, question: str) -> None:
        await self.press("ctrl+l")
        await self.sees("Question")
        await self.say(question)
        await self.sees("Steer")

    async def reach(self, condition) -> None:
        """Clarifying questions are skipped on the way."""
        while not condition():
            await self.until(lambda: condition() or self.session.open_questions, PATIENCE)
            if waiting := self.session.open_questions:
                await self.say("0")
                await self.until(lambda: self.session.open_questions != waiting)


async def revise(user: Photographer) -> None:
    """A note, and then a rewording of the selected sentence, whose changed words the report shows."""

    async def saved() -> None:
        versions = len(user.session.reports)
        await user.press("enter")
        await user.until(lambda: len(user.session.reports) > versions and user.session.ending, PATIENCE)
        await user.sees("✎")

    await user.pilot.resize_terminal(*NARROW)
    await user.press("3")
    await user.press("g", "n", "A")
    await user.sees("Add a note")
    await user.press(*"Try this on the staging copy first.")
    await saved()
    await user.press("E")
    await user.sees("Edit the sentence")
    box = user.app.screen.query_one("TextArea")
    box.text = re.sub(r"^((?:\*\*.+?\*\* )?)(\w)", lambda found: f"{found[1]}In short, {found[2].lower()}", box.text)
    await saved()
    await user.take("revising")


async def tell(story: Story, user: Photographer) -> None:
    for question in story.other_questions:
        await user.ask(question)
        await user.reach(lambda: user.session.ending)

    await user.ask(story.question)
    await user.reach(lambda: user.session.ending or any(map(user.session.findings, user.session.direction.nodes)))
    for count, steer in enumerate(story.steers, 1):
        await user.say(steer)
        await user.until(lambda count=count: len(user.session.dialogue.steers) == count)
    await user.press("/", "d")
    await user.take("steering")
    await user.press("ctrl+u", "escape")

    await user.reach(lambda: user.session.ending)
    await user.pilot.resize_terminal(*WIDE)
    await user.press("3", "n")
    await user.take("report")

    await user.pilot.resize_terminal(*LOW)
    await user.press("q")
    await user.sees("Preview")
    await user.press("tab")
    await user.press("/", *"lock")
    await user.sees("Matches")
    await user.sees("›")
    await user.take("library")

    await user.pilot.resize_terminal(*SMALL)
    await user.press("escape", "enter")  # without the search, so that it opens at the top
    await user.sees("Steer")
    user.app.theme = "deep-light"
    await user.press("n", "enter")
    await user.take("small")

    user.app.theme = "deep-dark"
    await revise(user)


async def drive(settings, story: Story) -> dict[str, str]:
    async with DeepTuiApp(settings).run_test(size=LOW) as pilot:
        user = Photographer(pilot.app, pilot)
        await tell(story, user)
        await table.show_a_table(user, *(table.ON_THE_TESTBED if story is ON_THE_TESTBED else table.IN_THE_DEMO))
    return user.pictures


async def photograph_report(folder: Path) -> dict[str, str]:
    shutil.copytree(folder, paths.sessions_dir() / folder.name)
    app = DeepTuiApp(load_settings(flags={"model.name": "none"}), session_id=folder.name)
    async with app.run_test(size=WIDE) as pilot:
        user = Photographer(app, pilot)
        await user.sees("Steer")
        await user.press("3", "n")
        await user.take("report")
        await revise(user)
    return user.pictures


def main() -> None:
    if not BROWSER:
        sys.exit("The pictures are painted by Chromium or Chrome. Install one, and run this again.")
    os.environ.pop("NO_COLOR", None)
    saved = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    with rig.scratch_home():
        if saved:
            pictures = asyncio.run(photograph_report(saved))
        else:
            with setting() as (settings, story):
                pictures = asyncio.run(drive(settings, story))
    for name, svg in pictures.items():
        paint(svg, HERE / f"{name}.png")


if __name__ == "__main__":
    main()
