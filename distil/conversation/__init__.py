"""Whole conversations: the policy, the providers' message shapes and the agent's tools."""
