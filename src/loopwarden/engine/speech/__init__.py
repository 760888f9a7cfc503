"""What a person's prompt or an agent's message says, in any language that has a table."""
