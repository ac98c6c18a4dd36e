"""The BibTeX, RIS and CSL-JSON files that a reference manager exports beside its papers."""
