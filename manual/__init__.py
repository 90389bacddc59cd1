"""Builds docs/ into a site, with its examples live."""
