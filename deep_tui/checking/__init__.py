"""Checking a sentence against the passages that it cites, without a chat model."""

from deep_tui.checking.claims import Checker, ClaimCheck, check_claim

__all__ = ["Checker", "ClaimCheck", "check_claim"]
