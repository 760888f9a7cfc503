"""Recorded runs: finding their files, telling their format, and the readers of formats that belong to no host."""
