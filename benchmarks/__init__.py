"""Measures explorable and its peers in one run. See docs/performance.md."""
