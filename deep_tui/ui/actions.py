"""The table of the app's and the session screen's actions. Their ids are stable, since settings name them."""

from deep_tui.ui.keys import Action, declare

APP = declare(
    "app",
    Action("help", "question_mark,f1", "Help", "What this pane is for, and its keys.", show=True),
    Action("palette", "ctrl+p", "Commands", "Search all that can be done.", call="command_palette", priority=True),
    Action("library", "ctrl+l", "Library", "Ask a new question or open a saved session. Research goes on."),
    Action("settings", "f2", "Settings", "Models, search, depth, budget and language."),
    Action("theme", "", "Theme", "Try other colours.", call="change_theme"),
    Action("demo", "", "Demo", "Research a sample question offline."),
    Action("quit", "ctrl+q", "Quit", "Leave. Everything is saved, and can be resumed.", priority=True),
    Action("interrupt", "ctrl+c", "Interrupt", "Leave, unless there is selected text to copy.", call="quit"),
)
