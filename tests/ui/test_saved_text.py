from deep_tui.ui.saved_text import surroundings, unmarked
from deep_tui.ui.typeset import MUTED

PAGE = (
    "# Loops\n\nFirst.\n\n```python\n# a comment\nprint(1)\n```\n\n## Ending\n\nThe quote. After.\n\n### Next\n\nLast."
)


def test_marks_are_left_out_but_a_comment_in_code_stays():
    spans = list(unmarked(PAGE, 0, len(PAGE)))
    assert [span.text for span in spans if span.look] == ["Loops", "Ending", "Next"]
    assert "First.\n\n# a comment\nprint(1)\n\nEnding" in "".join(span.text for span in spans)


def test_a_stretch_that_begins_inside_code():
    spans = list(unmarked(PAGE, PAGE.index("# a comment"), PAGE.index("The quote")))
    assert "".join(span.text for span in spans) == "# a comment\nprint(1)\n\nEnding\n\n"


def test_the_lines_around_a_quote():
    start = PAGE.index("The quote.")
    before, after = surroundings(PAGE, start, start + len("The quote."), lines=2, width=40)
    assert [(span.text, span.look) for span in before] == [("print(1)\n", MUTED), ("Ending\n", f"bold {MUTED}")]
    assert "".join(span.text for span in after) == " After.\nNext\nLast."
