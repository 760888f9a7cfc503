"""Green by other means: tests that a turn deleted or skipped, and its edits to what configures the check."""
