"""Reading and checking users' files, and the reference datasets."""
