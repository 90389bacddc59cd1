"""Running a scenario on symbolic controls, to record its graph."""
