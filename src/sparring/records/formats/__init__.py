"""One module a file format. These hold any game; a built-in game keeps its own in its folder.

Each has `SUFFIXES`, in lower case, and `read(game, path)`, which returns `Records` with the faults
in `rejections`. `COMPANIONS` may list the suffixes of files that `read` opens by itself, such as
lists of names. A text format has `parse` instead of `read`: see `sparring.records.text`.
"""
