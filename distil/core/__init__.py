"""The flow: unwrap, classify, plan, fit to a budget, render, store; and the way back."""
