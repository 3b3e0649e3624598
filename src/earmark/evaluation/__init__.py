"""Measured errors: references, NIST's formats and the figures of keyword search."""
