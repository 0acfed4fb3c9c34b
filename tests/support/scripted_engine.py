"""An engine that answers UGI or NBoard from a script, and logs what it is told.

Arguments: the log file, and then the answer to each `go` in turn.
"""

import sys

log, *answers = sys.argv[1:]
GREETINGS = {"ugi": "id name Scripted\noption name hash type spin\nugiok", "isready": "readyok"}
for line in sys.stdin:
    with open(log, "a") as file:  # noqa: PTH123 (pathlib would slow its start)
        file.write(line)
    name, *words = line.split()
    if name == "go":
        print("info depth 1\nstatus thinking", answers.pop(0), sep="\r\n", flush=True)
    elif name == "ping":
        print("set myname Scripted\npong", *words, flush=True)
    elif name in GREETINGS:
        print(GREETINGS[name], flush=True)
