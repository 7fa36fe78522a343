import random

import pytest


@pytest.fixture
def draw(request):
    """Seeded by the test's name, so a failure comes again."""
    return random.Random(request.node.name)
