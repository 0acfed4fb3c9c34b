"""A player as one JavaScript file. `writer.py` joins the scripts of this folder to its data."""
