"""The real small models that tests run. `make models` fetches and converts them, since a test reaches loopback only."""

import sys

from deep_tui.ranking.local_models import ModelChoice, prepare_model
from deep_tui.settings.ranking import RankingSettings

CROSS_ENCODER = RankingSettings().cross_encoder_model
NAMES = [name for key, name in RankingSettings() if key.endswith("_model") and name]


def choice(name):
    return ModelChoice(str(name), "test", "its setting", "its tests fail")


def missing(download=False):
    return [name for name in NAMES if not prepare_model(choice(name), print, download).result()]


if __name__ == "__main__":
    sys.exit(bool(missing(download=True)))
