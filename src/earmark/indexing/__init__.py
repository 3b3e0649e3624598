"""From paths to a finished index."""
