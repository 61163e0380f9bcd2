"""Maintainers' scripts. Run them from the top of the checkout with `python -m scripts.NAME`."""
