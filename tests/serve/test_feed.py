from deep_tui.serve import feed
from deep_tui.session import events as ev


async def test_a_reader_that_stalls_holds_nothing_up_and_loses_only_tokens(world, searches, monkeypatch):
    monkeypatch.setattr(feed, "MOST_WAITING_SIGNALS", 1)
    run = await world.start(research__depth="quick")
    signals = []
    run.subscribe(lambda news: signals.append(news) if isinstance(news, ev.Token | ev.Notice) else None)
    messages = feed.feed(run, 0)
    read = [await anext(messages)]

    searches.set()
    assert (await run.wait()).status == "completed"
    read += [message async for message in messages]
    await run.close()

    assert read[1] == {"type": "dropped", "count": len(signals) - 1}
    assert [message["text"] for message in read if "position" not in message and "text" in message] == [
        signal.text for signal in signals[-1:]
    ]
    positions = [message["position"] for message in read if "position" in message]
    assert positions == list(range(1, len(run.session.events) + 1))
