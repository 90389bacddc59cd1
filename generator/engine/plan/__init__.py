"""The planner: what the page computes, what it holds as tables, and how precisely."""
