import random
from itertools import combinations

import pytest

from htc_core.ui.widgets.box_layout import areas, squarified


def test_an_area_follows_its_weight_unless_its_name_needs_more():
    assert areas([90, 9, 1], [10, 10, 10], 120) == pytest.approx([100, 10, 10])
    assert areas([0, 0], [1, 3], 8) == [2, 6]


@pytest.mark.parametrize("seed", range(5))
def test_boxes_have_their_areas_and_fill_the_room_without_overlap(seed):
    chance = random.Random(seed)
    weights = [chance.paretovariate(1) for _ in range(chance.randint(1, 40))]
    sizes = sorted(areas(weights, [100] * len(weights), 600 * 400), reverse=True)
    boxes = squarified(sizes, 600, 400)
    assert [box.width * box.height for box in boxes] == pytest.approx(sizes)
    assert max(box.x + box.width for box in boxes) == pytest.approx(600)
    assert max(box.y + box.height for box in boxes) == pytest.approx(400)
    for one, later in combinations(boxes, 2):
        assert max(later.x - one.x - one.width, later.y - one.y - one.height) > -1e-6
