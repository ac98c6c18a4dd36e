"""Researching a table: its layout, then each row with its own pages and one call, then a summary."""
