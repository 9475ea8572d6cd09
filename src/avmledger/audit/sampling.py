"""A random sample that anyone can draw again from its seed."""

import hashlib

import numpy as np

from avmledger.arrays import Ints


def draw(seed: str, sale_nos: Ints, strata: Ints, size: int) -> Ints:
    """Positions in `sale_nos`, in the order drawn. A larger sample extends a smaller one.

    Each stratum's sales queue by SHA-256 of `seed:sale_no`. Every stratum gives one, and the rest
    go in proportion to their sizes (Webster's method).
    """
    digests = [hashlib.sha256(f"{seed}:{number}".encode()).digest() for number in sale_nos.tolist()]
    tickets = np.array(digests, "S32")
    queued = np.lexsort((tickets, strata))
    sizes = np.bincount(strata)
    places = np.arange(len(queued)) - (np.cumsum(sizes) - sizes)[strata[queued]]
    turns = np.where(places == 0, 0, (places + 0.5) / sizes[strata[queued]])
    return queued[np.lexsort((tickets[queued], turns))[:size]]
