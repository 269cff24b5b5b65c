"""Reads each provider's messages into parts, writes changes back, and knows their sizes."""
