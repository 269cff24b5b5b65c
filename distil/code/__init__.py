"""Source code: three parsers make one outline, and one engine folds it."""
