"""One planner for each kind of text that is not code: a pure function from text to a `Plan`."""
