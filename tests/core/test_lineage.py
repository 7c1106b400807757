from planner.core.lineage import Lineage, in_order


def test_sequences_sort_as_numbers():
    assert in_order(["1000_a", "999_b"]) == ["999_b", "1000_a"]


def test_a_chain_in_every_spelling():
    graph = Lineage({"001_a": None, "002_b": ["1"], "003_c": ["002"], "004_d": ["plan/003_c"], "005_e": None})
    assert graph.heads == ["005_e"]
    assert graph.ancestors("005_e") == ["001_a", "002_b", "003_c", "004_d"]


def test_a_fork_has_two_heads_and_a_diamond_one():
    fork = {"001_a": [], "002_b": ["001_a"], "002_c": ["001_a"]}
    assert Lineage(fork).heads == ["002_b", "002_c"]
    assert Lineage(fork | {"003_d": ["002_b", "002_c"]}).heads == ["003_d"]


def test_folder_order_never_picks_between_namesakes():
    graph = Lineage({"001_a": None, "001_b": None, "002_c": ["1"]})
    assert graph.broken == {"002_c": ["1"]}
    assert len(graph.heads) == 3


def test_a_loop_is_a_broken_link():
    graph = Lineage({"001_a": ["2"], "002_b": ["1"]})
    assert (graph.broken, graph.heads) == ({"001_a": ["2"]}, ["002_b"])


def test_gaps():
    assert Lineage({"002_a": None, "005_b": None}).gaps() == [(1, 1), (3, 4)]
