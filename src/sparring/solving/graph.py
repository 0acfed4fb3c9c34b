"""The graph of all the positions that can follow from some roots, and the moves between them."""

import dataclasses
import math
import time
from typing import Any

import numpy as np

from sparring.games.past import Line, outcomes_after
from sparring.games.rules import UNFINISHED, Rules, seat_to_move
from sparring.kernel.clock import nanoseconds
from sparring.kernel.compile import inline, kernel
from sparring.kernel.memory import carve, with_scratch
from sparring.kernel.prefetch import prefetch
from sparring.kernel.structs import Struct
from sparring.kernel.types import (
    Doubles,
    Floats,
    Indices,
    IntRows,
    Ints,
    Position,
    Positions,
    Scratch,
)
from sparring.solving.keys import Packing, pack, place_of, starts_with, unpack

NODES, TURNS, EDGES, WALKED = range(4)
"""The places in `Links.counts`. The first three also say which kind has run out of room."""
ABSENT = -1
_VALUE_BYTES = 20
"""What working backwards will need for each node."""
_MOST_ROOM = 1 << 29


class Links(Struct):
    """A node is a position, a turn is one of its rolls, and an edge is one of that roll's moves.

    Each kind is numbered in the order that it was met. A pass is an edge too.
    """

    packing: Packing
    counts: Ints
    keys: IntRows
    slots: Indices
    """A hash table with linear probing, which holds each node's number plus 1."""
    seats: Position
    points: Floats
    """The first seat's points where the game is over, and else `UNFINISHED`."""
    first_turn: Indices
    """A node's turns end where the next one's begin. Rolls that cannot come are left out."""
    first_edge: Indices
    chances: Doubles
    """By turn. It is empty in a game without dice."""
    edges: Indices
    """The node that each edge leads to."""


@inline
def _slot_from(links: Links, key: Ints, slot: int) -> int:
    while links.slots[slot] and not starts_with(links.keys[links.slots[slot] - 1], key):
        slot = slot + 1 if slot + 1 < len(links.slots) else 0
    return slot


@kernel
def find_nodes(
    links: Links, positions: Positions, may_add: bool, nodes: Indices, scratch: Scratch
) -> None:
    """Write the number of each position, or `ABSENT`. There must be room for any that are added."""
    keys, _ = carve(scratch, (len(positions), links.packing.words), np.int64)
    for index in range(len(positions)):
        pack(links.packing, positions[index], keys[index])
        nodes[index] = place_of(keys[index], 0, len(links.slots))
        prefetch(links.slots, nodes[index])
    for index in range(len(positions)):
        prefetch(links.keys, (links.slots[nodes[index]] - 1) * links.packing.words)
    for index in range(len(positions)):
        slot = _slot_from(links, keys[index], int(np.int64(nodes[index])))
        if may_add and not links.slots[slot]:
            node = links.counts[NODES]
            for word in range(links.packing.words):
                links.keys[node, word] = keys[index, word]
            links.seats[node] = seat_to_move(positions[index])
            links.slots[slot] = links.counts[NODES] = node + 1
        nodes[index] = links.slots[slot] - 1


@kernel
def _fill_slots(links: Links) -> None:
    for node in range(links.counts[NODES]):
        slot = place_of(links.keys[node], 0, len(links.slots))
        while links.slots[slot]:
            slot = slot + 1 if slot + 1 < len(links.slots) else 0
        links.slots[slot] = node + 1


@kernel
def _walk(
    links: Links, rules: Rules, drawn: Line, last: int, deadline: int, scratch: Scratch
) -> int:
    """List the moves of the nodes up to `last`. Returns the kind that lacks room, or `WALKED`."""
    counts = links.counts
    here, scratch = carve(scratch, (1, len(rules.start)), np.int8)
    children, scratch = carve(scratch, (rules.max_moves, len(rules.start)), np.int8)
    chances, scratch = carve(scratch, (rules.max_rolls,), np.float64)
    while counts[WALKED] < min(last, counts[NODES]):
        node, turn, edge = counts[WALKED], counts[TURNS], counts[EDGES]
        unpack(links.packing, links.keys[node], here[0])
        is_over = outcomes_after(rules, drawn, here, links.points[node : node + 1])
        if is_over and links.seats[node]:
            links.points[node] = 0 - links.points[node]
        for roll in range(0 if is_over else rules.chances(here[0], chances)):
            if not chances[roll]:
                continue
            count = max(1, rules.moves(here[0], roll, children))
            if counts[NODES] + count > len(links.keys):
                return NODES
            if turn + 1 == len(links.first_edge):
                return TURNS
            if edge + count > len(links.edges):
                return EDGES
            find_nodes(links, children[:count], True, links.edges[edge:], scratch)
            if len(links.chances):
                links.chances[turn] = chances[roll]
            turn, edge = turn + 1, edge + count
            links.first_edge[turn] = edge
        counts[WALKED], counts[TURNS], counts[EDGES] = node + 1, turn, edge
        links.first_turn[node + 1] = turn
        if node % 64 == 63 and nanoseconds() > deadline:
            break
    return WALKED


@kernel
def _longest_game(links: Links, waiting: Indices, ready: Indices) -> int:
    """Kahn's (1962) topological sort, a layer at a time. -1 if it leaves nodes out."""
    walked, done, found, layers = links.counts[WALKED], 0, 0, 0
    turns, first = links.first_turn, links.first_edge
    for edge in range(links.counts[EDGES]):
        waiting[links.edges[edge]] += 1
    for node in range(links.counts[NODES]):
        if not waiting[node]:
            ready[found], found = node, found + 1
    while done < found:
        layer, done, layers = ready[done:found], found, layers + 1
        for node in layer:
            if node < walked:
                for child in links.edges[first[turns[node]] : first[turns[node + 1]]]:
                    waiting[child] -= 1
                    if not waiting[child]:
                        ready[found], found = child, found + 1
    return layers - 1 if done == links.counts[NODES] else -1


@kernel
def _unpack_each(links: Links, nodes: Indices, positions: Positions) -> None:
    for index in range(len(nodes)):
        unpack(links.packing, links.keys[nodes[index]], positions[index])


GRAPH_KERNELS = find_nodes, _fill_slots, _walk, _longest_game


class Graph:
    """It grows breadth first from `roots`, within `memory` bytes.

    `drawn` is the game's past: a position that would draw by repetition after it is a final draw.
    """

    def __init__(
        self, rules: Rules, packing: Packing, roots: Positions, drawn: Line, memory: int
    ) -> None:
        self.rules, self._drawn, self._memory = rules, drawn, memory
        self.is_full = False
        """Whether it has run out of memory, and so will never be whole."""
        room = 4096 + len(roots)
        self._room = [room, room, 4 * room]
        self.links = Links(
            packing=packing,
            counts=np.zeros(WALKED + 1, np.int64),
            **{name: np.zeros(*form) for name, form in self._forms(packing, *self._room).items()},
        )
        self.roots = np.empty(len(roots), np.int32)
        with_scratch(find_nodes, self.links, roots, True, self.roots)

    def _forms(
        self, packing: Packing, nodes: int, turns: int, edges: int
    ) -> dict[str, tuple[tuple[int, ...], type]]:
        return {
            "keys": ((nodes, packing.words), np.int64),
            "slots": ((2 * nodes,), np.int32),
            "seats": ((nodes,), np.int8),
            "points": ((nodes,), np.float32),
            "first_turn": ((nodes + 1,), np.int32),
            "first_edge": ((turns + 1,), np.int32),
            "chances": ((turns * (self.rules.max_rolls > 1),), np.float64),
            "edges": ((edges,), np.int32),
        }

    def _grow(self, kind: int) -> None:
        links, room = self.links, self._room.copy()
        for factor in (4 if room[kind] < 1 << 18 else 2, 1.25, 1.05):
            room[kind] = int(factor * self._room[kind])
            forms = self._forms(links.packing, *room)
            sizes = [math.prod(shape) * np.dtype(each).itemsize for shape, each in forms.values()]
            # While an array is copied, it takes the memory that is meant for the values.
            needed = sum(sizes) + max(_VALUE_BYTES * room[NODES], *sizes)
            if needed <= self._memory and room[kind] <= _MOST_ROOM:
                break
        else:
            self.is_full = True
            return
        self._room = room
        del links
        for name, (shape, dtype) in forms.items():
            if (old := getattr(self.links, name)).shape != shape:
                new: Any = np.zeros(shape, dtype)
                if name != "slots":
                    new[: len(old)] = old
                self.links = dataclasses.replace(self.links, **{name: new})
        if kind == NODES:
            _fill_slots(self.links)

    def __len__(self) -> int:
        return int(self.links.counts[NODES])

    @property
    def is_whole(self) -> bool:
        return bool(self.links.counts[WALKED] == len(self))

    def walk(self, positions: int, seconds: float) -> None:
        """List the moves of up to `positions` more nodes, for at most about `seconds`."""
        last = int(self.links.counts[WALKED]) + positions
        deadline = time.perf_counter_ns() + int(1e9 * seconds)
        while not self.is_full:
            lacking = with_scratch(_walk, self.links, self.rules, self._drawn, last, deadline)
            if lacking == WALKED:
                return
            self._grow(lacking)

    def longest_game(self) -> float:
        """In plies, among the moves that are listed so far. It is infinite if they form a cycle."""
        waiting, ready = np.zeros((2, len(self)), np.int32)
        longest = _longest_game(self.links, waiting, ready)
        return math.inf if longest < 0 else longest

    def positions(self, nodes: Indices) -> Positions:
        positions = np.empty((len(nodes), len(self.rules.start)), np.int8)
        _unpack_each(self.links, np.ascontiguousarray(nodes, np.int32), positions)
        return positions

    def payoffs(self) -> Doubles:
        """The first seat's points at each node of a whole graph, or 0 where the game goes on."""
        points = self.links.points[: len(self)]
        return np.where(points == UNFINISHED, 0, points).astype(np.float64)
