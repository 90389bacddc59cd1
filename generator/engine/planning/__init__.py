"""Deciding what is precomputed and what the browser repeats, and writing that down for the page."""
