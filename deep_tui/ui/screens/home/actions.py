"""The table of the home screen's actions. It stands apart because the library itself loads after the first frame."""

from deep_tui.ui.keys import Action, declare

HOME = declare(
    "home",
    Action("search", "ctrl+f", "Search", "Find words in titles, reports, quotes and saved pages.", priority=True),
    Action("depth", "ctrl+t", "Depth", "Change the depth: quick, standard or deep.", call="choose('depth')"),
    Action(
        "review",
        "ctrl+r",
        "Literature review",
        "Write a literature review, which accounts for every document.",
        call="choose('review')",
    ),
    Action("hold", "ctrl+g", "Approve plan", "Search only once you approve the plan.", call="choose('hold')"),
    Action("hosted", "ctrl+n", "Hosted research", "Let a provider's job do the research.", call="choose('hosted')"),
    Action("documents", "ctrl+o", "Documents", "Research your own files and folders.", call="choose('documents')"),
    Action("table", "f3", "Make a table", "Compare many things by the same facts, in rows and columns.", show=True),
    Action("check", "f4", "Check a text", "Give each sentence of a draft or a report a verdict and a quote.", True),
    Action(
        "settings",
        "f2",
        "Settings",
        "Open the settings: models, search, budget and keys.",
        show=True,
        call="app.settings",
    ),
)
QUESTION = declare(
    "question",
    Action(
        "browse", "tab,escape", "Library", "Go to the saved sessions.", show=True, call="app.focus_next", priority=True
    ),
)
LIBRARY = declare(
    "library",
    Action("open", "enter", "Open", "Read the session. It works offline.", show=True, priority=True),
    Action(
        "search", "slash", "Search", "Find words in titles, reports, quotes and saved pages.", show=True, priority=True
    ),
    Action("resume", "g", "Resume", "Go on from where it stopped, repeating nothing.", show=True),
    Action("select", "space", "Build on", "Start the next question from this session's sources.", show=True),
    Action("tag", "number_sign", "Tags", "File the session under words. Search for one as #word."),
    Action("rename", "r", "Rename", "Give the session another title.", show=True),
    Action("delete", "d,delete", "Delete", "Move the session to the trash.", show=True),
    Action("undo", "u", "Undo delete", "Bring back the session that was deleted last.", show=True),
    Action("export", "e", "Export", "Export the report as Markdown, HTML, PDF and more.", show=True),
    Action("fork", "f", "Fork", "Make a copy to steer another way.", show=True),
    Action(
        "compare", "c", "Compare", "Set two versions of the report, or a fork and its parent, side by side.", show=True
    ),
    Action("trash", "t", "Trash", "Switch between the library and the deleted sessions."),
    Action("restore", "r,u", "Restore", "Move the session back to the library.", show=True),
    Action("erase", "d,delete", "Erase", "Remove the session from the disk for good.", show=True),
    Action("empty", "E", "Empty trash", "Remove every deleted session for good.", show=True),
    Action("back", "escape", "Back", "Clear the search, leave the trash, or go to the question box.", show=True),
) + declare(
    "move",
    Action("session_up", "up,k", "Up", "The session above.", call="move(-1)"),
    Action("session_down", "down,j", "Down", "The session below.", call="move(1)"),
    Action("sessions_up", "pageup", "Page up", "A screen of sessions up.", call="page(-1)"),
    Action("sessions_down", "pagedown", "Page down", "A screen of sessions down.", call="page(1)"),
    Action("first_session", "home", "First", "The first session.", call="end(-1)"),
    Action("last_session", "end", "Last", "The last session.", call="end(1)"),
)
