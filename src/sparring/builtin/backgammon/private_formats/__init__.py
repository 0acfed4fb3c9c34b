"""Files that only another program can read, by suffix, each with what to do instead."""
