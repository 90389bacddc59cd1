"""Checking a plan: that claims hold, that nothing shown raises, and that the page's own script gives Python's values."""
