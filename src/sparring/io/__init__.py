"""Reading and writing files: decoding, checksums, and what a command may replace."""
