"""A host's own settings files: read them, weigh their layers, and edit our hooks into them."""
