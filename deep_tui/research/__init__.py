"""The engine: which steps are due, the orchestrator that runs them, and steering."""
