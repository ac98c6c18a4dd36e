import socket

import pytest
from click.testing import CliRunner

from deep_tui.cli import commands
from deep_tui.doctor import checks, diagnosis, discovery, run_checks, table
from deep_tui.llm.ollama import ollama_url
from deep_tui.settings import load_settings, override
from tests.support import providers
from tests.support.model import Fault, ScriptedModel
from tests.support.web import Answer, FakeWeb, article

KEY = "a-key-that-must-stay-secret"


@pytest.fixture
def web():
    with FakeWeb() as web:
        yield web


async def examine(values):
    return {check.name: check for check in await run_checks(load_settings(flags={"search.providers": "none"} | values))}


def every_address(web):
    services = ("search.searxng", "search.tavily", "search.serper", "search.wikipedia", "search.arxiv")
    services += ("search.crossref", "fetch.firecrawl", "fetch.jina", "model.langsmith", "ranking.rerank")
    return {f"{service}_url": web.url for service in services} | {"discord.url": web.url}


async def test_what_is_off_is_listed_with_its_switch_and_never_contacted(web):
    found = await examine(every_address(web))
    on = {name for name, check in found.items() if check.state != "off" and not name.endswith("extra")}
    assert on == {"Folders", "Prompts", "Network", "Page reader"}
    assert {found[name].state for name in on} == {"ok"}
    assert found["Tavily"].remedy == "Add tavily to search.providers, and set TAVILY_API_KEY."
    assert web.requests == []


async def test_a_working_set_up(web, tmp_path):
    web.add_page("/wal", article("Write-ahead logging", "Changes go to a log first."))
    (tmp_path / "notes.md").write_text("# Notes\n\nSome notes about logs, long enough to count as a document.")
    with ScriptedModel() as model:
        model.script["json_only"] = {"ready": True}
        own = {"model.writer.name": "openai/wordy", "search.docs": [str(tmp_path / "notes.md")]}
        found = await examine(web.overrides | model.overrides | own)
    assert [check for check in found.values() if check.state == "failed"] == []
    assert sorted(request.body["model"] for request in model.requests) == ["scripted", "wordy"]
    assert "openai/wordy answered" in found["Model (writer)"].detail
    assert found["SearXNG"].detail.startswith("1 result")
    assert found["Documents"].detail.startswith("1 document")


async def test_each_rejected_key_is_named_and_never_shown(web, monkeypatch):
    variables = {
        "Tavily": "TAVILY_API_KEY",
        "Serper": "SERPER_API_KEY",
        "Firecrawl": "FIRECRAWL_API_KEY",
        "Jina Reader": "JINA_API_KEY",
        "Reranking": "COHERE_API_KEY",
        "Discord": "DISCORD_BOT_TOKEN",
        "LangSmith": "LANGSMITH_API_KEY",
        "Model": "LLM_API_KEY",
    }
    for variable in variables.values():
        monkeypatch.setenv(variable, KEY)
    web.fault = lambda request: Answer(401, {"message": f"bad key {KEY}"})
    on = {"search.providers": "tavily,serper", "fetch.readers": "firecrawl,jina", "discord.user_id": "1"}
    on |= {"model.langsmith": True, "ranking.rerank_model": "cohere/rerank-v3.5"}
    with ScriptedModel() as model:
        model.fault = lambda request: Fault(status=401, message=f"bad key {KEY}")
        found = await examine(every_address(web) | model.overrides | on)
    for name, variable in variables.items():
        assert found[name].state == "failed"
        assert variable in found[name].detail + found[name].remedy
    assert KEY not in str(found)


async def test_discord_and_langsmith_are_only_asked_who_the_key_is(web, monkeypatch):
    monkeypatch.setenv("DISCORD_BOT_TOKEN", KEY)
    monkeypatch.setenv("LANGSMITH_API_KEY", KEY)
    web.fault = lambda request: Answer(200, {})
    found = await examine(every_address(web) | {"discord.user_id": "1", "model.langsmith": True})
    assert (found["Discord"].state, found["LangSmith"].state) == ("ok", "ok")
    requests = {(request.method, request.path): request.headers for request in web.requests}
    assert requests.keys() == {("GET", "/users/@me"), ("GET", "/sessions")}
    assert requests["GET", "/users/@me"]["Authorization"] == f"Bot {KEY}"


async def test_an_edited_prompt_that_lost_its_step_is_named(home):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts" / "answer.jinja").write_text("{{ items }} In verse: {{ question }}")
    assert "converse.jinja" in repr((await examine({"search.providers": "none"}))["Prompts"])
    (home / "prompts" / "converse.jinja").write_text("{{ items }} In verse: {{ question }}")
    assert "answer.jinja" not in repr((await examine({"search.providers": "none"}))["Prompts"])


async def test_local_faults_each_have_a_remedy(home, monkeypatch):
    (home / "prompts").mkdir(parents=True)
    (home / "prompts" / "json_only.jinja").write_text("{% broken")
    (home / "sessions").write_text("a file where a folder should be")
    monkeypatch.setitem(checks._EXTRAS, "pdf", ("PDF export", "a_module_that_is_absent"))
    found = await examine({"search.docs": "missing", "search.providers": "searxng"})
    failed = {name: check.remedy for name, check in found.items() if check.state == "failed"}
    assert failed.keys() == {"Folders", "Prompts", "Documents", "SearXNG"}
    assert "DEEP_TUI_HOME" in failed["Folders"]
    assert "search.searxng_url" in failed["SearXNG"]
    assert 'pip install ".[pdf]"' in found["PDF export extra"].remedy


@pytest.mark.parametrize(
    ("kind", "found", "advice"),
    [
        (providers.OpenAIReasoning, "272,000 tokens, from litellm's table. A million tokens cost $0.75", ""),
        (providers.OpenRouter, "262,144 tokens, as its server says. A million tokens cost $1 to read", ""),
        (providers.OllamaGptOss, "8,192 tokens, which --num-ctx raises. It is free. It thinks", ""),
        (providers.LMStudio, "32,768 tokens, as its server says. Its price is unknown.", "model.input_price"),
        (providers.Provider, "8,192 tokens, which is a guess", "Give the true window with --num-ctx."),
    ],
)
async def test_a_model_is_described_as_a_run_will_find_it(kind, found, advice, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    with ScriptedModel() as script, kind(script) as provider:
        script.script["json_only"] = {"ready": True}
        check = (await examine(provider.overrides))["Model"]
    assert (check.state, found in check.detail, bool(check.remedy)) == ("ok", True, bool(advice)), check
    assert advice in check.remedy
    assert len(provider.requests) == 1 + provider.wasted


async def test_a_public_page_is_read_only_once_a_search_works_and_wikipedias_refusal_is_a_caution(web, monkeypatch):
    web.add_page("/wal", article("Write-ahead logging", "Changes go to a log first."))
    read = diagnosis.direct_reader

    def on_loopback(settings, url=f"{web.url}/wal"):
        return read(override(settings, {"fetch.allow_private_hosts": True}), url)

    monkeypatch.setattr(diagnosis, "direct_reader", on_loopback)
    assert "Web pages" not in await examine(web.overrides | {"fetch.allow_private_hosts": False})
    monkeypatch.setattr(table, "_is_remote", lambda name, settings: True)
    open_web = {**web.overrides, "fetch.allow_private_hosts": False, "search.allowed_domains": []}
    open_web["search.wikipedia_url"] = web.url
    web.fault = lambda request: Answer(403) if "/wiki/" in request.path else None
    found = await examine(open_web)
    assert (found["Web pages"].state, found["Web pages"].remedy) == ("ok", "")
    assert "403" in found["Wikipedia pages"].detail and found["Wikipedia pages"].remedy
    web.fault = lambda request: Answer(500)
    assert (await examine(open_web))["Web pages"].remedy == "Mend SearXNG first."
    assert "Web pages" not in await examine(web.overrides)


def test_the_summary_names_the_failures_and_holds_no_secret(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    with ScriptedModel() as model:
        model.fault = lambda request: Fault(status=401, message=f"bad key {KEY}")
        address = model.url.replace("//", "//bob:a-password@")
        result = CliRunner().invoke(
            commands, ["doctor", "--model", "scripted", "--api-base", address, "--search", "none"]
        )
    summary = result.output.partition("bug report")[2]
    assert result.exit_code == 1
    assert "Failed: Model. openai/scripted rejected the key" in summary and "litellm 1." in summary
    assert KEY not in result.output and "a-password" not in result.output


async def test_a_silent_service_is_given_up(web, monkeypatch):
    monkeypatch.setattr(checks, "PATIENCE_SECONDS", 0.2)
    web.fault = lambda request: "hang"
    assert (await examine(web.overrides))["SearXNG"].detail == "No answer in 0.2 s."


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("[::1]:9000", "http://[::1]:9000"),
        ("box.example", "http://box.example:11434"),
        ("https://box.example/", "https://box.example"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama_url() == url


async def test_no_ollama_is_found_at_a_closed_port_or_another_server(web, monkeypatch):
    web.fault = lambda request: Answer(200, "<html>")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for host in (web.url, f"127.0.0.1:{unheard.getsockname()[1]}"):
            monkeypatch.setenv("OLLAMA_HOST", host)
            assert await discovery.ollama_models() is None
