"""Keys come from the environment or the system keyring, and are written nowhere else."""

import os
import re

from deep_tui.errors import UsageError

_SERVICE = "deep-tui"
_KEY_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@]+:[^/\s@]+(?=@)")
_SHORTEST_KEY = 8  # placeholders such as "none" are ordinary words too


def usual_key_variable(model: str) -> str:
    """Where litellm reads the key of most providers."""
    return f"{model.partition('/')[0].upper()}_API_KEY"


def find_key(variable: str) -> str | None:
    """The keyring can be slow, so call this from a thread. What it holds joins the environment, for litellm."""
    if not os.environ.get(variable):
        import keyring

        try:
            os.environ[variable] = keyring.get_password(_SERVICE, variable) or ""
        except keyring.errors.KeyringError:
            return None
        if not os.environ[variable]:
            del os.environ[variable]
    return os.environ.get(variable)


def store_key(variable: str, key: str) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, variable, key)
    except keyring.errors.KeyringError as error:
        raise UsageError(
            f"No system keyring can keep the key. Set {variable} in the environment, "
            "or in a .env file in the config folder."
        ) from error
    os.environ[variable] = key


def redact(text: str) -> str:
    """Servers echo keys in their errors, so every message from outside passes through here."""
    for variable, key in os.environ.items():
        if len(key) >= _SHORTEST_KEY and _KEY_VARIABLE.search(variable):
            text = text.replace(key, f"<{variable}>")
    return _URL_PASSWORD.sub("<password>", text)
