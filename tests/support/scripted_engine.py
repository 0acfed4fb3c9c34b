"""An engine that answers UCI, UGI, GTP or NBoard from a script, and logs what it is told.

Arguments: the log file, and then the answer to each `go` or `genmove` in turn. `refuse MOVE` in
their place names a move that it will not take.
"""

import sys

log, *answers = sys.argv[1:]
refused = answers[0].split()[1] if answers and answers[0].startswith("refuse ") else None
UCI_OPTIONS = """option name Move Overhead type spin default 30 min 0 max 5000
option name UCI_Variant type combo default chess var chess var gardner"""
GREETINGS = {
    "ugi": "id name Scripted\noption name hash type spin\nugiok",
    "uci": f"id name Scripted\n{UCI_OPTIONS}\nuciok",
    "isready": "readyok",
}
taken = []
for line in sys.stdin:
    with open(log, "a") as file:  # noqa: PTH123 (pathlib would slow its start)
        file.write(line)
    name, *words = line.split()
    if name in ("go", "genmove"):
        print("info depth 1\nstatus thinking", answers.pop(0), sep="\r\n", flush=True)
    elif name == "ping":
        print("set myname Scripted\npong", *words, flush=True)
    elif name == "position":  # as in UCI, a refused move is dropped in silence
        taken = words[: words.index(refused)] if refused in words else words
    elif name == "d":
        print("Fen:", *taken, flush=True)
    elif name in ("boardsize", "komi", "clear_board", "known_command", "play"):
        print("? illegal move\n" if refused in words else "=\n", flush=True)
    elif name in GREETINGS:
        print(GREETINGS[name], flush=True)
