"""Each site's nearest neighbours. Sales at one point, such as a building's, are one site."""

import numpy as np
lazy from scipy.spatial import KDTree

from avmledger.arrays import Floats, Ints

N_NEIGHBOURS = 5
MIN_SITES = 30


def on_the_globe(latitude: Floats, longitude: Floats) -> Floats:
    """Points in space, whose nearest are those nearest along the ground."""
    north, east = np.radians(latitude), np.radians(longitude)
    return np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def nearest_sites(points: Floats) -> tuple[Ints, Ints] | None:
    """Each point's site, and each site's neighbours, whatever the order of the rows."""
    sites, site_of = np.unique(points, axis=0, return_inverse=True)
    if len(sites) < MIN_SITES:
        return None
    return site_of, KDTree(sites).query(sites, N_NEIGHBOURS + 1)[1][:, 1:]
