"""The page of `earmark serve`, and the JSON API behind it."""
