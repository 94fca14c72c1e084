"""Codex ships no schema: its keys are worked out from the errors that it gives for wrong values."""
