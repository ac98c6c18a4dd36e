"""Sessions of release 1747ea9 can be refreshed."""

import pytest

from tests.releases.stored import EXPORTED, assert_same_report, install, used_a_model
from tests.support.web import article
from tests.support.world import FACTS, SITES


@pytest.mark.parametrize("name", ["finished-model", "hosted"])
def test_it_keeps_its_report_until_a_cited_page_changes(name, home, world, cli, export):
    session_id, versions = install(name, home), EXPORTED[name]["versions"]
    environment = world.environment(used_a_model(name))
    assert "no cited passage changed" in cli("refresh", session_id, env=environment)
    assert_same_report(export(session_id), versions[-1])
    assert not world.model.requests

    world.web.add_page("/basics", article("Harbour battery basics", FACTS["Basics"][0].replace("900", "750")), SITES[0])
    assert "750 tonnes" in cli("refresh", session_id, env=environment)
    assert_same_report(export(session_id, "--report-version", 1), versions[0])
    assert "all match" in cli("verify", session_id)
