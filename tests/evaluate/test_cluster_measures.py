from itertools import combinations

import numpy as np
import pytest

from sawe.evaluate import cluster_scores, paired_f, precision_recall


def test_the_worked_case_of_the_thesis():
    sizes = np.array([[2, 1, 1], [2, 4, 1], [5, 1, 1]]).ravel()
    true, found = np.repeat(["blue", "green", "red"] * 3, sizes), np.repeat(np.arange(9) // 3, sizes)
    assert precision_recall(true, found) == (11 / 18, 10 / 18)


def test_paired_f_counts_pairs():
    true, found = np.random.default_rng(0).integers([[3], [5]], size=(2, 40))
    same_true, same_found = (
        {(a, b) for a, b in combinations(range(40), 2) if labels[a] == labels[b]} for labels in (true, found)
    )
    precision, recall = (len(same_true & same_found) / len(each) for each in (same_found, same_true))
    assert paired_f(true, found) == pytest.approx(2 * precision * recall / (precision + recall))


@pytest.mark.parametrize(("true", "found"), [(list("aabc"), [7, 7, -1, 0]), ([1, 2], [2, 1]), ([0], [0])])
def test_a_perfect_clustering_scores_one_whatever_its_names(true, found):
    scores = cluster_scores(true, found)
    assert scores.pop("clusters") == len(set(found))
    assert scores == pytest.approx(dict.fromkeys(["ari", "v_measure", "paired_f", "precision", "recall"], 1))


def test_only_ari_is_zero_both_for_one_sense_and_for_random_senses():
    true = np.arange(400) % 4
    whole = cluster_scores(true, np.zeros(400))
    drawn = cluster_scores(true, np.random.default_rng(0).integers(50, size=400))
    assert [name for name in whole if abs(whole[name]) < 0.02 and abs(drawn[name]) < 0.02] == ["ari"]


@pytest.mark.parametrize(("true", "found"), [([], []), ([1, 2], [1]), ([[1]], [[1]])])
@pytest.mark.parametrize("measure", [cluster_scores, paired_f, precision_recall])
def test_labels_that_do_not_pair_up_are_refused(measure, true, found):
    with pytest.raises(ValueError, match="a true and a found label"):
        measure(true, found)
