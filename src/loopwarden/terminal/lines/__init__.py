"""The rule for repeated lines, for programs of which only the printed output is known."""
