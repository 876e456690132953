import pytest

from tests.datasets import make_dataset
from tests.profiles import ProfilePages


@pytest.fixture
def pages_for(owner, owner_client):
    return lambda source: ProfilePages(owner_client, owner, make_dataset(owner, source))


@pytest.fixture
def purchases(pages_for):
    return pages_for("computer-purchase.csv").predict("MuaMáy")


@pytest.fixture
def leavers(pages_for):
    """Customers with a `cancel_date` only if they left."""
    lines = ["joined,fee,size,cancel_date,left"]
    for row in range(120):
        left = row % 4 == 0
        lines.append(
            f"2024-{row % 11 + 1:02}-{row % 27 + 1:02},{row * 37 % 101}.5,{'SML'[row % 3]},"
            + (f"2025-01-{row % 28 + 1:02},yes" if left else ",no")
        )
    return pages_for("\n".join(lines)).predict("left")
