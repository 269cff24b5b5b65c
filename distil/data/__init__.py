"""Data: a list of like records in any spelling, and the views and answers made of it."""
