"""A session: its events, their fold, and the folder that stores them."""
