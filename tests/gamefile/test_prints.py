from sparring.gamefile.prints import prints_to_stderr


def test_standard_output_comes_back_after_redirections_that_overlap(capsys):
    first, second = prints_to_stderr(), prints_to_stderr()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    print("the author's")
    second.__exit__(None, None, None)
    print("the result")
    assert capsys.readouterr() == ("the result\n", "the author's\n")
