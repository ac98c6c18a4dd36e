"""Tables for spreadsheets and programs: the one that a session researched, or those in its report."""
