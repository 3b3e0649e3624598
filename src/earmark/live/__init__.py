"""Listening to a stream as it comes."""
