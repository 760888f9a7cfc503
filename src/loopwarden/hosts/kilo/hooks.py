"""Kilo runs OpenCode's plugin, so its payloads and replies are the same."""

from loopwarden.hosts.opencode.hooks import HOOKS as HOOKS
