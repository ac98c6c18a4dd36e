"""Reports and tables as files. `catalogue.py` lists the formats."""
