"""Kilo CLI, which is OpenCode under other names."""
