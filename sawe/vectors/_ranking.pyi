from sawe.support.arrays import Counts, Floats

def keep_best(scores: Floats, first_row: int, best_scores: Floats, best_rows: Counts) -> None: ...
def keep_best_answers(
    cosines: Floats,
    row_words: Counts,
    cue_words: Counts,
    questions: Counts,
    multiply: bool,
    best_scores: Floats,
    best_words: Counts,
) -> None: ...
def is_sole_holder(holder: list[Floats]) -> bool: ...
