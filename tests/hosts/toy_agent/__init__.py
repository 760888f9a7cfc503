"""A made-up host. `test_a_new_host.py` puts this folder into a copy of the package."""
