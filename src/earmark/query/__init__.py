"""From what a user types to a graph of the ways that it can be spoken."""
