"""Editing the report by hand: as Markdown with citation marks, whole or a sentence at a time."""
