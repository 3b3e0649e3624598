"""Predicted errors: how a keyword will fare, before it is used."""
