"""The picture of a table."""

ON_THE_TESTBED = (
    "PostgreSQL data types",
    "smallint; integer; bigint; real; double precision; serial; money; date; interval; point; circle; inet; macaddr",
    "Storage size; Description; Range",
)
IN_THE_DEMO = ("Python statements", "for; while; try; with; match; assert", "Purpose; Else clause")


async def show_a_table(user, subject: str, rows: str, columns: str) -> None:
    await user.pilot.resize_terminal(150, 28)
    await user.press("ctrl+l")
    await user.sees("Question")
    await user.press("f3")
    await user.sees("A table")
    for text in (subject, rows):
        await user.press(*text)
        await user.press("down")
    await user.say(columns)
    await user.until(lambda: "starts the research" in user.text(), 120)
    await user.press("ctrl+g")
    await user.reach(lambda: user.session.ending)
    await user.press("down", "down")
    await user.take("table")
