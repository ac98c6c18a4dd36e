"""Invented batteries to tabulate, each with a page of its own."""

from deep_tui.research.engine.run import Run
from deep_tui.session.cells import cells_of, row_name
from deep_tui.session.events.table import TableRequested
from deep_tui.session.table_records import Column, Row
from tests.support.web import article
from tests.support.world import SITES

SUBJECT = "Heat batteries"
BATTERIES = {
    "Aster": {"Capacity": "120 MWh", "Price": "4 million euros", "Filling": "basalt"},
    "Borage": {"Capacity": "75 MWh", "Price": "3 million euros", "Filling": "sand"},
    "Clary": {"Capacity": "310 MWh", "Filling": "brick"},
}


def describe(name, facts):
    return [
        f"The {column.lower()} of the {name} heat battery, as built, is {value}." for column, value in facts.items()
    ]


def publish(web, name, facts, site=SITES[0]):
    return web.add_page(f"/{name.lower()}", article(f"{name} heat battery", *describe(name, facts)), site)


def request(rows=BATTERIES, columns=("Capacity", "Price")):
    return TableRequested(rows=[Row.named(name) for name in rows], columns=[Column.named(name) for name in columns])


async def start(world, wanted=None, *, model=True, interactive=False, **more):
    settings = world.settings(model, **more)
    return await Run.create(SUBJECT, settings, interactive=interactive, request=wanted or request())


async def finish(world, wanted=None, **more):
    run = await start(world, wanted, **more)
    await run.wait()
    return run


def cell(session, row, column):
    return cells_of(session, session.table.layout.rows[Row.named(row).id])[Column.named(column).id]


def values(session):
    return {row_name(session, row): [c.text for c in cells_of(session, row).values()] for row in session.table.rows}
