"""What each command does, and how it reads in a terminal."""
