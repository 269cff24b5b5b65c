"""Finds credentials in a text, and keeps them out of the store."""
