from sparring.arena.workers import TeamSize


def teams_chosen(calls):
    """Each call is its jobs, and its seconds a job on two threads and on one."""
    team, chosen = TeamSize(2), []
    for jobs, two, one in calls:
        chosen.append(threads := team.choose())
        team.record(threads, jobs, jobs * (two if threads == 2 else one))
    return chosen


def test_neither_a_slow_start_nor_a_tiny_call_keeps_a_worker_idle():
    usual = [(500, 1, 2)] * 20
    chosen = teams_chosen([(70, 10, 10), *usual, (5, 8, 2), *usual])
    assert chosen.count(1) <= 5


def test_one_thread_takes_over_when_the_cores_become_busy():
    chosen = teams_chosen([(500, 1, 2)] * 40 + [(500, 5, 2)] * 40)
    assert chosen[40:].count(2) <= 4
