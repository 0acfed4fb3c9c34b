"""What compiled code is built from: types, structs, vectors, random streams and the cache."""
