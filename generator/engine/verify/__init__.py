"""Checking a plan: that claims hold, that nothing shown raises, and that the page's script gives Python's values."""
