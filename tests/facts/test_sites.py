from typing import get_args

from graphd.facts.sites import CallShape, Role, Site, pack_sites


def test_sites_come_back_as_they_were_packed():
    shapes = [None, CallShape(), CallShape(2, ("a", "b")), CallShape(1, ("c",), True), CallShape(0, (), False, True)]
    sites = [Site(70_000, -3, 1_000_000, role, shape) for role in get_args(Role) for shape in shapes]
    packed = pack_sites(sites)
    assert packed.unpack() == sites
    assert packed.places() == [(70_000, -3)] * len(sites)


def test_more_arguments_than_a_row_can_count_are_a_spread():
    [site] = pack_sites([Site(0, 0, 0, "call", CallShape(1000))]).unpack()
    assert site.shape == CallShape(255, spreads=True)
