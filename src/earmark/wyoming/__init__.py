"""A service for Home Assistant, over the Wyoming protocol."""
