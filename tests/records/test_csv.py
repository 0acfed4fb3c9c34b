import pytest
from support.recorded_games import assert_same_games, random_records

import sparring
from sparring.games.game import PASS
from sparring.records.single_game import each_game, named_games
from sparring.records.text import parse_records

OTHELLO = sparring.load_game("othello")
GAMES = parse_records(OTHELLO, "f5d6c3\nd3c5")


def load(tmp_path, text, game=OTHELLO):
    (file := tmp_path / "a.csv").write_bytes(text.encode())
    return sparring.load_records(game, file)


@pytest.mark.parametrize(
    "text",
    [
        "game_id,winner,moves\n1,1,f5d6c3\n2,-1,d3c5\n",
        "eOthello_game_id,winner,game_moves\n1,1,f5d6c3\n2,-1,d3c5",
        "\ufeffsep=;\r\nGames;;\r\n;;\r\nN; Moves ;Z\r\n1;F5 D6 C3;\r\n;;\r\n2;D3 C5;a,b\r\nEnd",
        'moves\tnote\n"1. f5 d6\n2. c3"\t"a\nb"\nmoves\tnote\nd3,c5\n',
        '"","moves","transcript"\n0,3,"f5,d6,c3"\n1,2,"d3,c5"\n',
        "```csv\n,moves\n0,f5d6c3\n1,d3c5\n```",
        "moves\nf5d6c3\nd3,c5\n",
        "f5,d6,c3\nd3,c5,\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_transcripts(tmp_path, text):
    assert_same_games(load(tmp_path, text), GAMES)


@pytest.mark.parametrize("date", ["2/3/2019", "43830", "1577750400"])
def test_names_years_and_tournaments_come_from_their_columns(tmp_path, date):
    text = f'Date,Event,White Player,black,black_score,moves\n{date},Open,"Bo, Jr",Zoe\u0308,33,f5'
    ((heading, _),) = each_game(load(tmp_path, text))
    assert (heading.players, heading.tournament, heading.year) == (("Zoë", "Bo, Jr"), "Open", 2019)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,f5a1,", ", move 2: a1 is not a legal move: White can play f4, d6, f6 (line 3)"),
        ("2,f5,d6,c3", ": its row has more cells than there are headings"),
        ("2,,", ": its row has no moves (line 3)"),
        ("f5d6c3d3", ": its row has no moves"),
        ("2,unknown,", ", move 1: cannot read 'unknown'"),
        (
            '2,f5,"open\n3,f5,\n4,f5,shut"',
            ": a quote is left open, and takes in the rows to line 5",
        ),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    records = load(tmp_path, f"id,moves,note\n1,f5,\n{row}\n9,f5,\n")
    assert (len(records), records.rejected, records.numbers.tolist()) == (2, 1, [1, 3])
    assert f"a.csv, game 2{message}" in str(records.rejections[0])


@pytest.mark.parametrize("text", ["1,1,f5d6c3\n", "id,winner,plays\n1,1,f5d6c3\n"])
def test_a_table_without_a_column_headed_moves_is_told_so(tmp_path, text):
    with pytest.raises(sparring.InputError, match="no column is headed `moves`"):
        load(tmp_path, text)


@pytest.mark.parametrize("title", ["Openings, 8 moves", "Moves", "# id,moves"])
def test_a_title_does_not_make_a_table(title):
    assert_same_games(
        parse_records(OTHELLO, f"{title}\nf5,d6,c3\n\nf5\nf6"),
        parse_records(OTHELLO, "f5d6c3\nf5f6"),
    )


@pytest.mark.parametrize("name", ["backgammon", "tic-tac-toe"])
def test_any_game_has_its_moves_by_name(tmp_path, name):
    game = sparring.load_game(name)
    records, rows = random_records(game, 1, games=3), ["id,moves"]
    for number, (_, recorded, moves) in enumerate(named_games(records)):
        words = [
            f"{game.format_roll(roll)}: {move.replace(PASS, '')}" if name == "backgammon" else move
            for roll, move in zip(recorded.rolls, moves, strict=True)
        ]
        rows.append(f"{number},{' '.join(words).upper()}")
    assert_same_games(load(tmp_path, "\n".join(rows), game), records)
