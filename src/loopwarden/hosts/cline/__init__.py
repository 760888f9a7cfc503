"""Cline CLI. Its hooks can neither refuse a call nor hold a turn, so we only read its transcripts."""
