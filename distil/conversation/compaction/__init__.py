"""Chooses what to fold when a request would pass its window. It writes nothing itself."""
