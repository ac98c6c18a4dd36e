"""The table of the app's and the session screen's actions. Their ids are stable, since settings name them."""

from deep_tui.ui.keys import Action, declare

APP = declare(
    "app",
    Action("help", "question_mark,f1", "Help", "What this pane is for, and its keys.", show=True),
    Action(
        "palette",
        "ctrl+p",
        "Commands",
        "Search all commands, including those without a key.",
        call="command_palette",
        priority=True,
    ),
    Action("library", "ctrl+l", "Library", "Go to the library. Research goes on."),
    Action("settings", "f2", "Settings", "Open the settings: models, search, budget and keys."),
    Action("theme", "", "Theme", "Try other colours.", call="change_theme"),
    Action("key_ids", "", "Change keys", "List the ids by which the settings file gives actions other keys."),
    Action("demo", "", "Demo", "Research a sample question offline."),
    Action("quit", "ctrl+q", "Quit", "Quit. Everything is saved, and can be resumed.", show=True, priority=True),
    Action("interrupt", "ctrl+c", "Interrupt", "Leave, unless there is selected text to copy.", call="quit"),
)

# The session's keys all have priority, so that they act in the order typed however fast that is.
MOVE = declare(
    "move",
    Action("down", "down,j", "Down", "The next item or line.", call="step(1)"),
    Action("up", "up,k", "Up", "The previous item or line.", call="step(-1)"),
    Action("page_down", "pagedown,ctrl+d", "Page down", "A screen further on.", call="page(1)"),
    Action("page_up", "pageup,ctrl+u", "Page up", "A screen back.", call="page(-1)"),
    Action("start", "home,g", "Start", "The beginning.", call="edge(-1)"),
    Action("end", "end,G", "End", "The end.", call="edge(1)"),
    Action("choose", "enter", "Open", "Show the quote for what is selected, or from there its page.", show=True),
    priority=True,
)

PLAN = declare(
    "plan",
    Action("add_topic", "a", "Add", "Add a topic under the cursor; from the top row, a chapter.", show=True),
    Action("add_chapter", "A", "Add chapter", "Add a chapter to the plan."),
    Action("rename", "r", "Rename", "Give it another title, which the report follows.", show=True),
    Action("drop", "d,delete", "Drop", "Stop researching it and leave it out of the report.", show=True),
    Action("deepen", "plus,equals_sign", "Deepen", "Research it for another round.", show=True),
    Action("move_up", "K,shift+up", "Move up", "Put it before its neighbour.", call="move(-1)"),
    Action("move_down", "J,shift+down", "Move down", "Put it after its neighbour.", call="move(1)"),
    priority=True,
)

REPLAY = declare(
    "replay",
    Action("forward", "full_stop", "Forward", "One event on.", show=True, call="travel(1)"),
    Action("back", "comma", "Back", "One event back.", show=True, call="travel(-1)"),
    Action("next_milestone", "greater_than_sign", "Milestone", "On to the next phase or steer.", True, "leap(1)"),
    Action("previous_milestone", "less_than_sign", "Last milestone", "Back by a phase or steer.", call="leap(-1)"),
    Action("play", "space", "Play", "Run through the events, or stand still.", show=True),
    Action("fork", "F", "Fork here", "Start a new session from this moment.", show=True, call="fork_here"),
    priority=True,
)

RUN = declare(
    "run",
    Action("steer", "s,i", "Steer", "Type into the steer box.", show=True),
    Action("command", "slash", "Command", "Start a command in the steer box."),
    Action("resume", "ctrl+r", "Resume", "Go on from where the research stopped.", show=True),
    Action("go_deep", "D", "Go deep", "Research the question fully, keeping what was found.", show=True),
    Action("pause", "P", "Pause", "Start nothing new until you resume.", call="control('pause')"),
    Action("wrap", "W", "Wrap up", "Write the report now, from what there is.", call="control('wrap')"),
    Action("stop", "", "Stop", "End the research at once, keeping what was found.", call="control('stop')"),
    Action("undo", "u", "Undo", "Take back the last steer or edit.", show=True),
    priority=True,
)

DIALOGUE = declare(
    "dialogue",
    *(
        Action(
            f"answer_{n}",
            str(n),
            f"Answer {n}",
            "Give the suggested answer with this number.",
            call=f"answer({n})",
        )
        for n in range(1, 10)
    ),
    Action("skip", "0", "Skip", "Leave the open question unanswered.", show=True, call="answer(0)"),
    Action("approve", "ctrl+g", "Start", "Approve the plan that is held for review.", show=True),
    Action("edit_brief", "B", "Edit the brief", "Change the brief, and plan again from it."),
    Action("ask", "f", "Ask", "Ask a question about the report.", show=True),
    Action("research_question", "N", "Research it", "Make the unanswered question a new chapter.", show=True),
    priority=True,
)

CITATIONS = declare(
    "report",
    Action("next_citation", "n", "Next citation", "Show the next citation's quote.", show=True, call="cite(1)"),
    Action("previous_citation", "p", "Previous citation", "Show the previous citation's quote.", call="cite(-1)"),
    priority=True,
)

REPORT = declare(
    "report",
    Action("next_doubtful", "d", "Doubtful", "Go to the next sentence that failed its check.", show=True),
    Action("toggle_marks", "m", "All verdicts", "Show or hide the marks of sentences that passed.", True),
    Action("outline", "t", "Outline", "Jump to a section.", show=True),
    Action("versions", "v", "Versions", "Read another version of the report.", show=True),
    priority=True,
)

FIND = declare(
    "find",
    Action("find", "ctrl+f", "Find", "Look for words in this text.", show=True),
    Action("next", "n", "Next match", "Go to the next match.", show=True, call="match(1)"),
    Action("previous", "p", "Previous match", "Go to the previous match.", call="match(-1)"),
    Action("clear", "escape", "End find", "Stop showing the matches.", show=True, call="end_find"),
    priority=True,
)

ACTIVITY = declare(
    "activity",
    Action("only_problems", "d", "Problems", "Show only failures, empty results and waits, or all again.", show=True),
    priority=True,
)

QUOTE = declare(
    "quote",
    Action("next", "right,l", "Next quote", "The sentence's next source, or the topic's next quote.", True, "turn(1)"),
    Action("previous", "left,h", "Previous quote", "The source or quote before this one.", call="turn(-1)"),
    Action("page", "o", "Saved page", "Read the whole saved page, at the quote.", call="open_page"),
    Action("browser", "O", "Browser", "Open the original in the browser, at the quote."),
    Action("copy", "y", "Copy", "Copy the quote with its citation."),
    Action("pin", "asterisk", "Pin", "Make the report use this quote, or stop doing so."),
    Action("reject", "x", "Reject", "Take this quote out of the evidence, or put it back."),
    Action("ban", "b", "Ban site", "Take out all that came from this site, and read no more there."),
    priority=True,
)

STEER = declare(
    "steer",
    Action("complete", "tab", "Complete", "Take the suggested command.", show=True),
    Action("page_down", "pagedown", "Page down", "Scroll the pane above without leaving the box.", call="turn_page(1)"),
    Action("page_up", "pageup", "Page up", "Scroll it back.", call="turn_page(-1)"),
)

SESSION = declare(
    "session",
    Action("export", "e", "Export", "Export the report as Markdown, HTML, PDF and more.", show=True),
    Action("compare", "C", "Compare", "Compare two versions of the report, or a fork and its parent."),
    Action("fork", "F", "Fork", "Fork: go on in a new session that shares this one's past."),
    Action("rename", "", "Rename", "Give this session another title."),
    Action("replay", "R", "Replay", "Replay the session, with every pane as it stood."),
    Action("leave", "q", "Library", "Go to the library. Research goes on.", show=True, call="app.library"),
    priority=True,
)

NAVIGATION = declare(
    "view",
    Action("back", "escape", "Back", "Clear the scope, leave the box or the replay, or go back a pane.", show=True),
    Action("next_tab", "right_square_bracket", "Next tab", "The tab to the right.", call="tab(1)"),
    Action("previous_tab", "left_square_bracket", "Previous tab", "The tab to the left.", call="tab(-1)"),
    Action("next_pane", "tab", "Next pane", "Move to the next pane.", call="cycle(1)"),
    Action("previous_pane", "shift+tab", "Previous pane", "Move to the previous pane.", call="cycle(-1)"),
    Action("maximise", "z", "Maximise", "Give this pane the whole screen, or undo that."),
    priority=True,
)

BRIEF = declare(
    "brief",
    Action("save", "ctrl+s", "Save and replan", "Plan again from this brief.", show=True),
    Action("editor", "ctrl+o", "Open in $EDITOR", "Edit it in your own editor.", show=True),
    priority=True,
)

PAGE = declare(
    "page",
    Action("browser", "O", "Original", "Open it in the browser, or a local PDF at its page.", show=True),
    Action("copy", "y", "Copy", "Copy the quote with its citation.", show=True),
    Action("close", "escape,q,o", "Close", "Back to the session.", show=True, call="cancel"),
)
