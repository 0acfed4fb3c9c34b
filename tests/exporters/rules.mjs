// Some of the example games in JavaScript, as an author would write them for a page.

const grid = (rows, columns, fill) => Array.from({ length: rows }, (_, row) => Array(columns).fill(fill(row)));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const cellsWith = (board, value) => board.flatMap((row, r) => row.flatMap((cell, c) => (cell === value ? [[r, c]] : [])));

export const connect_four = {
  directions: [[0, 1], [1, 0], [1, 1], [1, -1]],
  start: () => grid(6, 7, () => 0),
  moves: (board) => [0, 1, 2, 3, 4, 5, 6].filter((column) => !board[0][column]),
  play(board, player, column) {
    board.findLast((row) => !row[column])[column] = player;
  },
  outcome(board, player) {
    for (let row = 0; row < 6; row++) {
      for (let column = 0; column < 7; column++) {
        for (const [down, across] of board[row][column] === -player ? this.directions : []) {
          if ([1, 2, 3].every((step) => board[row + step * down]?.[column + step * across] === -player)) return -player;
        }
      }
    }
    return board[0].includes(0) ? null : 0;
  },
};

export const breakthrough = {
  start: () => grid(6, 6, (row) => (row < 2 ? -1 : row > 3 ? 1 : 0)),
  *moves(board, player) {
    for (const [row, column] of cellsWith(board, player)) {
      for (const target of [column - 1, column, column + 1]) {
        const ahead = board[row - player][target];
        if (ahead === 0 || (ahead === -player && target !== column)) yield [row, column, target];
      }
    }
  },
  play(board, player, [row, column, target]) {
    [board[row][column], board[row - player][target]] = [0, player];
  },
  outcome(board, player) {
    if (board[player === 1 ? 5 : 0].includes(-player) || !board.some((row) => row.includes(player))) return -player;
  },
};

export const kalah = {
  start: () => [4, 4, 4, 4, 4, 4, 0, 4, 4, 4, 4, 4, 4, 0],
  moves: (board, player) => [0, 1, 2, 3, 4, 5].map((pit) => pit + (player === 1 ? 0 : 7)).filter((pit) => board[pit]),
  play(board, player, pit) {
    const store = player === 1 ? 6 : 13;
    let seeds = board[pit];
    for (board[pit] = 0; seeds; seeds--) {
      pit = (pit + 1) % 14;
      if (pit === 19 - store) pit = (pit + 1) % 14;
      board[pit]++;
    }
    if (pit === store) return player;
    if (pit >= store - 6 && pit < store && board[pit] === 1 && board[12 - pit]) {
      board[store] += board[12 - pit] + 1;
      board[pit] = board[12 - pit] = 0;
    }
  },
  outcome(board) {
    return sum(board.slice(0, 6)) && sum(board.slice(7, 13)) ? null : sum(board.slice(0, 7)) - sum(board.slice(7));
  },
};

export const ur = {
  start: () => [0, 1].map(() => [7, ...Array(15).fill(0)]),
  dice: () => [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16],
  moves(board, player, roll) {
    const [own, other] = player === 1 ? board : [board[1], board[0]];
    const isFree = (target) => target === 15 || (own[target] === 0 && !(target === 8 && other[8]));
    return roll ? [...own.keys()].filter((square) => own[square] && isFree(square + roll)) : [];
  },
  play(board, player, roll, square) {
    const [own, other] = player === 1 ? board : [board[1], board[0]];
    const target = square + roll;
    own[square]--;
    own[target]++;
    if (target >= 5 && target <= 12 && other[target]) [other[target], other[0]] = [0, other[0] + 1];
    return [4, 8, 14].includes(target) ? player : -player;
  },
  outcome: (board) => (board[0][15] === 7 ? 1 : board[1][15] === 7 ? -1 : null),
};
