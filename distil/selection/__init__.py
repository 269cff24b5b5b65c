"""The one selector, which chooses the lines that show, and the layouts that it chooses from."""
