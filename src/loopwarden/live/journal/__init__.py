"""The record of live runs: entries in SQLite, and the state that they add up to."""
