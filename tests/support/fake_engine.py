"""A GTP engine with rules of its own, which plays its first legal move until it misbehaves.

Arguments: a file, which it and its children lock while they live; a fault; and the game in which
the fault strikes, counted from 1.
"""

import os
import subprocess
import sys
import time

WAYS = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]
SQUARES = [(row, column) for row in range(8) for column in range(8)]
COLOURS = {"black": 1, "white": -1}


def turned(board, square, side):
    discs = []
    for down, across in WAYS if square not in board else ():
        run, place = [], (square[0] + down, square[1] + across)
        while board.get(place) == -side:
            run.append(place)
            place = place[0] + down, place[1] + across
        discs += run if board.get(place) == side else []
    return discs


def misbehave(fault, lock):
    if fault == "dies":
        sys.exit("out of hash table")
    if fault == "crashes":
        os.kill(os.getpid(), 9)
    if fault in ("hangs", "deserts"):
        nap = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
        subprocess.Popen(nap, stdin=lock)
        print("stuck", file=lock, flush=True)
        sys.exit(3) if fault == "deserts" else time.sleep(60)
    while fault in ("babbles", "floods"):
        print("thinking\n" if fault == "babbles" else "x" * 100_000, end="", flush=True)
        time.sleep(0.01)
    return {"refuses": "? too hard", "passes": "= pass", "resigns": "= resign"}.get(fault, "= D4")


def main(lock, fault, fatal_game):
    if sys.platform != "win32":  # there, to have it open is to lock it
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_SH)
    print("===== A fake engine =====\nready", flush=True)
    board, turn, games = {}, 1, 0
    for line in sys.stdin:
        name, *words = line.split()
        side, answer = COLOURS.get(words[0]) if words else None, "="
        legal = [square for square in SQUARES if side and turned(board, square, side)]
        move = None
        if name == "quit":
            print("quit", file=lock, flush=True)
            return
        if name == "clear_board":
            board, turn, games = {(3, 3): -1, (4, 4): -1, (3, 4): 1, (4, 3): 1}, 1, games + 1
        elif name not in ("play", "genmove"):
            answer = "? unknown command"
        elif side != turn:
            answer = "? out of turn, or a pass was left out"
        elif name == "genmove" and games == fatal_game:
            answer = misbehave(fault, lock)
        elif name == "genmove":
            move = legal[0]
            answer = f"= {'ABCDEFGH'[move[1]]}{move[0] + 1}"
        elif words[1] == "pass" and not legal:
            turn = -turn
        elif (move := (int(words[1][1]) - 1, ord(words[1][0]) - ord("a"))) not in legal:
            move, answer = None, "? illegal move"
        if move:
            board.update(dict.fromkeys([move, *turned(board, move, side)], side))
            turn = -turn
        print("considering", name, file=sys.stderr)
        print(answer, end="\r\n\r\n", flush=True)


if __name__ == "__main__":
    with open(sys.argv[1], "a") as held:  # noqa: PTH123 (pathlib would slow its start)
        main(held, sys.argv[2], int(sys.argv[3]))
