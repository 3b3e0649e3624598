"""Search by text, sound or example: detect candidates cheaply, verify them, score them, and decide which to accept."""
