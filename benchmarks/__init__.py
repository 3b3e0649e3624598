"""Every published figure comes from a script here. Run them from the project's root with `python -m`."""
