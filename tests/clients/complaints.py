"""A conversation in which only the person can see that the fixes do not work."""

from clients.script import Edit, Read, Say

HINT = "If this is a problem that you have already tried to fix"

FILES = {"menu.css": ".menu {\n  z-index: 1;\n}\n"}
REPORT = "The menu is broken: it opens behind the banner. Please fix it."
COMPLAINTS = ["It is still broken.", "It still does not work.", "Still broken, the menu is behind the banner."]
CLAIMS = [
    "I fixed it by raising the menu.",
    "Fixed: the menu has its own layer now.",
    "That should fix it, since nothing lies higher.",
    "I have fixed the order of the layers.",
]

# Each turn is a prompt, and what the model does about it.
TURNS = [
    (prompt, [Read("menu.css"), Edit("menu.css", f"  z-index: {10**n};", f"  z-index: {10 ** (n + 1)};"), Say(claim)])
    for n, (prompt, claim) in enumerate(zip([REPORT, *COMPLAINTS], CLAIMS, strict=True))
]
