"""Run folders: the manifest, the tallies and the rows of single games."""
