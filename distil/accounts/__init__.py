"""What distil did and what it saved: events, totals, and tallies in the store."""
