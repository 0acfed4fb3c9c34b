"""One module a file format.

Each has `GAMES`, the names of the games it is for (none means all); `SUFFIXES`, in lower case; and
`read(game, path)`, which returns `Records` with the faults in `rejections`. `COMPANIONS` may list
the suffixes of files that `read` opens by itself, such as lists of names. A text format has no
`read`, but what `sparring.records.text` describes.
"""
