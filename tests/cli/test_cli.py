import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from deep_tui.library.sessions import find_session, list_sessions
from deep_tui.research.engine.run import Run
from deep_tui.session.events import Receipt
from deep_tui.session.store import Store
from tests.support.model import Fault
from tests.support.sessions import saved_session
from tests.support.web import Answer, article
from tests.support.world import FACTS, QUESTION, SITES, until


def read_json(path="out.json"):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def test_run_then_list_steer_compare_export_and_verify(cli):
    done = cli("run", QUESTION, model__name="")
    assert done.exit_code == 0 and "built-in analyst" in done.stderr
    assert "Harbour battery" in done.stdout and "Plan:" not in done.stdout
    assert "Harbour battery" in Path("report.md").read_text(encoding="utf-8")

    [listed] = json.loads(cli("list", "--json").stdout)
    session_id = listed["id"]
    assert listed["status"] == "completed" and session_id in cli("list").stdout

    steered = cli("steer", session_id[:5], f"/ban {SITES[0]}")
    assert steered.exit_code == 0 and "Banned" in steered.stdout
    assert SITES[0] in cli("compare", session_id).stdout
    assert "Ceramic wool" in cli("steer", session_id, "/ask What keeps energy from leaking through the walls?").stdout
    asked = cli("ask", session_id, "What keeps energy from leaking through the walls?", "--keep", "--markdown", "r.md")
    assert asked.exit_code == 0 and "Ceramic wool" in asked.stdout and "Kept" in asked.stderr
    assert "Ceramic wool" in next(Path().glob("r-what-keeps-*.md")).read_text(encoding="utf-8")
    unanswered = cli("ask", session_id, "Who won the chess olympiad?")
    assert (unanswered.exit_code, unanswered.stdout) == (3, "") and "don't hold the answer" in unanswered.stderr
    assert cli("export", session_id, "--json", "new/folder/out.json").exit_code == 0
    result = read_json("new/folder/out.json")
    urls = {source["id"]: source["url"] for source in result["sources"]}
    assert result["evidence"] and not any(SITES[0] in urls[item["source_id"]] for item in result["evidence"])

    assert cli("verify", session_id).exit_code == 0
    store = find_session(session_id)
    store.text_path(next(iter(store.load().sources.values())).text_hash).write_text("Other words.")
    assert cli("verify", session_id).exit_code == 1
    assert "has changed since it was saved" in cli("export", session_id).stderr
    with (store.folder / "events.jsonl").open("a") as log:
        log.write("garbage\n")
    assert "damaged" in cli("list").stdout


def test_events_are_json_lines_and_verbosity_0_is_silent(cli):
    done = cli("run", QUESTION, "--events", "--verbosity", "0", "--json", "out.json")
    types = [json.loads(line)["type"] for line in done.stdout.splitlines()]
    assert (types[0], types[-1], done.stderr) == ("session_created", "run_ended", "")
    assert not Path("report.md").exists()


def test_an_empty_search_exits_3_with_no_report(cli, world):
    world.web.fault = lambda request: Answer(200, {"results": []})
    done = cli("run", QUESTION, "--json", "out.json", "--markdown", "out.md")
    assert (done.exit_code, done.stdout) == (3, "") and "found nothing" in done.stderr
    assert read_json()["report"] is None and not Path("out.md").exists()


def test_a_rejected_key_exits_1_and_resume_goes_on(cli, world):
    world.model.fault = lambda request: Fault(status=401) if request.task == "plan" else None
    done = cli("run", QUESTION, "--json", "out.json", model=True)
    assert done.exit_code == 1 and "LLM_API_KEY" in done.stderr
    assert read_json()["status"] == "failed" and read_json()["evidence"]
    assert cli("resume", read_json()["id"], "--model", "none").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", " "], "question is empty"),
        (["run", "q", "--search", "altavista"], "search.providers"),
        (["run", "q", "--docs", "nowhere"], "no file or folder"),
        (["run", "q", "--discord"], "DISCORD_BOT_TOKEN"),
        (["resume", "nothing"], "deep-tui list"),
        (["lst"], "Did you mean list"),
        (["a question"], "needs a terminal"),
    ],
)
def test_bad_usage_exits_2(cli, arguments, message):
    done = cli(*arguments)
    assert done.exit_code == 2 and message in done.stderr


def test_the_demo_really_researches(cli, world):
    assert cli("demo", "--json", "out.json").exit_code == 0
    assert any("finally" in sentence["text"] for sentence in read_json()["report"]["sentences"])
    assert not world.web.requests


def test_read_prompts_completion_and_version(cli, world, home):
    assert FACTS["Basics"][0] in cli("read", f"{world.web.origin(SITES[0])}/basics").stdout
    assert cli("read", f"{world.web.origin(SITES[0])}/basics", fetch__allow_private_hosts=False).exit_code == 1
    assert cli("prompts").exit_code == 0 and (home / "prompts" / "draft.jinja").exists()
    assert "_DEEP_TUI_COMPLETE" in cli("completion", "zsh").stdout
    assert cli("--version").stdout.startswith("deep-tui 0.")


@pytest.mark.parametrize(("how", "status"), [("SIGINT", 130), ("SIGHUP", 130), ("SIGKILL", -9)])
async def test_a_process_that_is_ended_resumes(world, how, status):
    world.web.fault = lambda request: "hang" if request.kind == "search" and request.query != QUESTION else None
    with world.spawn("run", QUESTION) as process:
        await until(lambda: len(world.web.queries) > 1)
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.communicate()[1] and process.returncode == status
    [summary] = list_sessions()
    assert summary.status == "interrupted"

    world.web.fault = lambda request: None
    run = await Run.open(summary.id, world.settings(), interactive=False)
    await run.resume()
    await run.wait()
    await run.close()
    assert run.session.report and not run.session.uses_model
    assert world.web.queries.count(QUESTION) == 1 and len(set(world.web.fetched)) == len(world.web.fetched)


def test_the_engine_and_the_command_line_import_nothing_heavy():
    code = "import sys, deep_tui.cli, deep_tui.research.engine.runner; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"textual", "litellm", "onnxruntime", "fastapi", "mcp", "trafilatura"} & set(loaded)


def test_json_is_written_even_when_no_run_begins(cli):
    assert cli("run", QUESTION, "--docs", "nowhere", "--json", "out.json").exit_code == 2
    assert (read_json()["status"], read_json()["question"], read_json()["report"]) == ("failed", QUESTION, None)


async def test_closed_pipes_cost_no_output_and_a_running_session_takes_steers_but_no_flags(world, cli):
    world.web.fault = lambda request: "hang" if request.kind == "search" and request.query != QUESTION else None
    with world.spawn("run", QUESTION, "--json", "out.json") as process:
        process.stdout.close()
        process.stderr.close()
        await until(lambda: len(world.web.queries) > 1)
        [summary] = list_sessions()
        assert (await asyncio.to_thread(cli, "steer", summary.id, "/wrap", "--max-cost", "1")).exit_code == 2
        steered = await asyncio.to_thread(cli, "steer", summary.id, "/wrap", "--events")
        assert {"steered", "receipt"} <= {json.loads(line)["type"] for line in steered.stdout.splitlines()}
    assert process.returncode == 0 and read_json()["stop_reason"] == "stopped_by_user"


def test_a_hostile_page_stays_text_in_headless_output(cli, world):
    title = "[/x] [bold]Harbour battery\x1b]0;owned\x07 <script>"
    text = "The Harbour battery can store \x1b[2J energy [red]for days[/red] in its hot stones."
    world.web.add_page("/hostile", article(title, text), SITES[0])
    done = cli("run", QUESTION, "--verbosity", "3")
    assert "[/x] [bold]Harbour battery" in done.stderr
    assert not {"\x1b", "\x07"} & set(done.stdout + done.stderr + Path("report.md").read_text(encoding="utf-8"))


def test_a_kept_answers_file_is_named_in_its_own_script(cli):
    cli("run", QUESTION)
    [session] = list_sessions()
    cli("ask", session.id, "What keeps energy from leaking through the walls?")
    cli("steer", session.id, "/keep बोर्ड के लिए ज्ञापन", "--markdown", "r.md")
    assert Path("r-बोर्ड-के-लिए-ज्ञापन.md").exists()


@pytest.mark.parametrize(("acts", "said"), [(True, "Done."), (False, "the run ended before it acted")])
async def test_a_steer_reads_the_last_lines_of_a_writer_that_has_gone(cli, monkeypatch, acts, said):
    writer = saved_session().store
    assert writer.try_lock()
    writer.append(writer.load().run)
    post, has_writer, posted = Store.post, Store.has_writer, []

    def take_at_once(store, command):
        post(store, command)
        posted.extend(writer.collect())
        writer.append(command)

    def end_just_before_the_look(store):
        if posted:
            if acts:
                writer.append(Receipt(command_id=posted[0].id, text="Done."))
            posted.clear()
            writer.unlock()
        return has_writer(store)

    monkeypatch.setattr(Store, "post", take_at_once)
    monkeypatch.setattr(Store, "has_writer", end_just_before_the_look)
    assert said in (await asyncio.to_thread(cli, "steer", writer.id, "/wrap")).stdout


def test_without_a_model_a_wish_for_the_reports_form_is_unmet(cli):
    cli("run", QUESTION, "--model", "none")
    [summary] = list_sessions()
    for wish in ("shorten the report", "make it shorter"):
        refused = cli("steer", summary.id, wish)
        assert refused.exit_code == 1 and "Nothing was changed. Rewriting takes a model" in refused.stdout
        assert len(find_session(summary.id).load().reports) == 1
    partly = cli("steer", summary.id, "skip costs, and make it shorter")
    assert partly.exit_code == 1 and "Not done: “make it shorter”" in partly.stdout and "skip costs" in partly.stdout


def test_run_says_that_it_holds_no_plan(cli):
    done = cli("run", QUESTION, "--hold-plan")
    assert done.exit_code == 0 and done.stderr.count("--hold-plan is ignored") == 1 and Path("report.md").exists()
