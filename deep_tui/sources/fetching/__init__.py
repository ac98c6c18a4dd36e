"""Talking to sites and services over HTTP: politely, within limits, and never into a private network."""
