"""Adding hardwon to the agents' files, and taking it out again."""
