"""Takes envelopes, gutters and colours off a tool result, and keeps the way back to its lines."""
