"""A researched table in the workstation: its plan before the start, and then its grid."""
