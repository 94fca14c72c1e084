"""Turning results into text for people and documents for scripts."""
