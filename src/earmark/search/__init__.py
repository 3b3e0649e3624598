"""Typed search: detect candidates cheaply, verify them, calibrate their scores, and decide which to accept."""
