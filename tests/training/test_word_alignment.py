from hypothesis import given
from hypothesis import strategies as st

from tilmach.training.word_alignment import grow_diag_final_and

links = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8)


@given(links, links)
def test_the_result_lies_between_intersection_and_union(forward, reverse):
    assert forward & reverse <= set(grow_diag_final_and(forward, reverse)) <= forward | reverse


def test_growing_and_the_final_step():
    forward = {(0, 0), (1, 1), (2, 2), (5, 5), (0, 7)}
    # (1, 1) and then (2, 2) grow from (0, 0). (5, 5) joins two free words, and (0, 7) does not.
    assert grow_diag_final_and(forward, {(0, 0)}) == [(0, 0), (1, 1), (2, 2), (5, 5)]
