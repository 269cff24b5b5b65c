"""Keeps a conversation inside a context window, by compacting it reversibly."""
