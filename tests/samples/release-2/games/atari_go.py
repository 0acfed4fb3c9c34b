"""Atari Go on 6 x 6: the first capture wins. Suicide is illegal, and so a player with no move loses."""
N = 6


class Goban:
    def __init__(self, board):
        self.stones = {(r, c): int(board[r][c]) for r in range(N) for c in range(N) if board[r][c]}

    @staticmethod
    def around(point):
        r, c = point
        return [(y, x) for y, x in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)) if 0 <= y < N and 0 <= x < N]

    def group(self, point):
        colour, members = self.stones[point], set()

        def visit(p):
            if p not in members and self.stones.get(p) == colour:
                members.add(p)
                for q in self.around(p):
                    visit(q)

        visit(point)
        return members

    def liberties(self, point):
        return {q for p in self.group(point) for q in self.around(p) if q not in self.stones}

    def is_legal(self, point, colour):
        self.stones[point] = colour
        captures = any(self.stones.get(q) == -colour and not self.liberties(q) for q in self.around(point))
        legal = captures or len(self.liberties(point)) > 0
        del self.stones[point]
        return legal


def start():
    return [[0] * N for _ in range(N)]


def moves(board, player):
    goban = Goban(board)
    points = [(r, c) for r in range(N) for c in range(N)]
    return [p for p in points if p not in goban.stones and goban.is_legal(p, player)]


def play(board, player, point):
    board[point] = player


def outcome(board, player):
    goban = Goban(board)
    captured = any(colour == player and not goban.liberties(p) for p, colour in goban.stones.items())
    if captured or not moves(board, player):
        return -player
    return None


def move_name(board, player, point):
    return "ABCDEFGHJ"[point[1]] + str(N - point[0])
