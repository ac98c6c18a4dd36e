"""Expected outputs are those of the transformers library, in 32-bit floats."""

import os
import subprocess
import sys
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer

from deep_tui.checking.entailment import entailment_choice
from deep_tui.ranking.embedding import load_embedder
from deep_tui.ranking.local_models import load_model, loading
from deep_tui.ranking.local_models.tokenizing import TextEncoder
from deep_tui.settings import load_settings
from tests.support.local_models import CROSS_ENCODER, choice

QUESTION = "Why do bees swarm?"
ANSWER = "A colony swarms when its hive grows crowded in spring."
UNRELATED = "The bridge was opened in 1932."


@pytest.fixture
def published(local_models):
    return Path(try_to_load_from_cache(CROSS_ENCODER, "config.json")).parent


def run_afresh(name, tmp_path, **environment):
    """Loads a model in a process with an empty home, and gives what it printed."""
    (user := tmp_path / "user").mkdir(exist_ok=True)
    code = (
        "import sys; from deep_tui.ranking.local_models import *;"
        "model = load_model(ModelChoice(sys.argv[1], 'test', 'the.setting', 'so be it'), print);"
        f"print(model and model.run({QUESTION!r}, {ANSWER!r})[0] > 2)"
    )
    environment |= {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "REFUSED_HOST_FILE")}
    command = [sys.executable, "-c", code, str(name)]
    return subprocess.check_output(command, env=environment | {"HOME": str(user)}, text=True).splitlines()


def test_the_embedding_agrees_with_the_reference(local_models):
    asked, *passages = load_embedder(True).embed([QUESTION, ANSWER, UNRELATED])
    assert [asked @ each for each in passages] == pytest.approx([0.6175, -0.0077], abs=0.02)


def test_the_cross_encoder_agrees_with_the_reference(local_models):
    model = load_model(choice(CROSS_ENCODER), print)
    assert [model.run(QUESTION, each)[0] for each in (ANSWER, UNRELATED)] == pytest.approx([2.45, -11.12], abs=0.3)


@pytest.mark.parametrize(
    ("language", "logits", "rounding"),
    [("en", [3.82, -0.88, -2.72], 0.3), ("de", [2.26, -0.65, -1.81], 0.6)],
)
def test_the_entailment_models_agree_with_the_reference(language, logits, rounding, local_models):
    """8-bit sums round differently on each processor, and move the multilingual model's logits twice as far."""
    model = load_model(entailment_choice(load_settings().ranking, language), print)
    far_apart = "Bees fly. " * 60 + ANSWER
    assert model.run(far_apart, "Crowding makes bees swarm.").tolist() == pytest.approx(logits, abs=rounding)


def test_a_vocabulary_kept_apart_gives_the_librarys_own_tokens(local_models):
    file = try_to_load_from_cache(load_settings().ranking.entailment_model, "tokenizer.json")
    pair = [
        "  Über 4,200 Straßenbahnen\nfuhren — ﬁnally 🐝𐍈!",
        "蜜蜂为什么分群？ Antidisestablishmentarianism's `wal_level`",
    ]
    expected = Tokenizer.from_file(file).encode(*pair)
    assert TextEncoder(Path(file)).encode(pair, 512) == (expected.ids, expected.type_ids)


def test_of_a_pair_that_is_too_long_the_longer_text_is_cut(local_models):
    model = load_model(choice(CROSS_ENCODER), print)
    room = model.count_tokens(QUESTION) + model.count_tokens(ANSWER) - 1
    assert model.run(QUESTION, f"{ANSWER} {UNRELATED * 200}", max_tokens=room) == model.run(QUESTION, ANSWER)


def test_a_model_is_fetched_once_with_a_notice(published, tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = published / Path(self.path).name
            self.send_response(200 if file.is_file() else 404)
            self.send_header("Content-Length", file.stat().st_size if file.is_file() else 0)
            self.send_header("ETag", sha1(file.name.encode()).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            return file

        def do_GET(self):
            if (file := self.do_HEAD()).is_file():
                self.wfile.write(file.read_bytes())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        first = run_afresh("some/model", tmp_path, HF_ENDPOINT=address)
        asked.clear()
        second = run_afresh("some/model", tmp_path, HF_ENDPOINT=address)
        hub.shutdown()
    assert first == [
        "Fetching the test model some/model (91 MB, once). Set the.setting to none to do without it.",
        "True",
    ]
    assert (second, asked) == (["True"], [])


def test_a_model_comes_from_a_folder_and_leaves_no_telemetry(published, tmp_path):
    assert run_afresh(published, tmp_path) == ["True"]
    assert [path.name for path in (tmp_path / "user").glob("*/*")] == ["huggingface"]


def test_a_folder_that_lacks_a_file_is_named_once(tmp_path):
    notices = []
    assert [load_model(choice(tmp_path), notices.append) for _ in range(2)] == [None, None]
    [notice] = notices
    assert "has no config.json" in notice and "its setting" in notice


def test_without_onnxruntime_there_is_a_notice_and_no_download(monkeypatch):
    monkeypatch.setattr(loading, "find_spec", lambda _: None)
    notices = []
    assert load_model(choice("some/other-model"), notices.append) is None
    assert "onnxruntime is not installed" in notices[0]


def test_a_model_that_is_turned_off_or_not_to_be_fetched_is_absent_without_a_notice():
    assert load_model(choice("none"), pytest.fail) is None
    assert load_model(choice("some/absent-model"), pytest.fail, download=False) is None
