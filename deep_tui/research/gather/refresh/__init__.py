"""Reading the sources and searching again, to find what has changed since the report was written."""
