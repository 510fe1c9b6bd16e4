"""The experiments: plain async code that awaits `ask(job)` and returns one row for each reading."""
