"""Bringing old configuration up to date, with each change proved by resolving before and after it."""
