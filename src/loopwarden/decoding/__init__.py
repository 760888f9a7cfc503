"""What hooks and readers share: they turn what an agent's program writes into the engine's events."""
