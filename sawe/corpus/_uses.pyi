from sawe.support.arrays import Bytes, Counts, Floats, Ids

def pick(
    words: Ids, start: int, counts: Counts, offsets: Counts, state: Counts, positions: Counts, seed: int
) -> None: ...
def independent(windows: Ids) -> Counts: ...
def sum_rows(rows: Floats, width: int, order: Counts, offsets: Counts) -> Floats: ...
def keywords(
    windows: Ids,
    order: Counts,
    use_offsets: Counts,
    sense_offsets: Counts,
    frequencies: Floats,
    reach: int,
    n_best: int,
) -> Ids: ...
def find_repeats(numbers: Ids, seen: Counts) -> Bytes: ...
