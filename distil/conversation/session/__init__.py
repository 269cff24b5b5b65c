"""Follows a conversation from request to request, and records what was sent."""
