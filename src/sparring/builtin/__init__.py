"""The games that come with Sparring: one module or folder each, with a `create()`."""
