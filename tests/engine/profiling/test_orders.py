import numpy as np
import pytest

from treeweb.engine.profiling.orders import natural_order
from treeweb.engine.tables.table import Column


def order_of(labels):
    return natural_order(Column.from_codes("x", np.arange(len(labels)), sorted(labels)))


@pytest.mark.parametrize(
    "order",
    [
        "A1|A2|B1|B5|G5",
        "A+|A|A-|B+|B",
        "very low|Low|medium|HIGH|very high",
        "Rất thấp|Thấp|Trung bình|Cao|Rất cao|Không rõ",
        "Kém|Yếu|Trung bình|Khá|Giỏi|Xuất sắc",
        "Strongly disagree|Disagree|Neutral|Agree|Strongly agree",
        "S|M|L|XL",
        "primary|secondary|tertiary|unknown",
        "jan|feb|may|dec",
        "Tháng 1|Tháng 2|Tháng 10",
        "< 1 year|1 year|2 years|10+ years",
        "Dưới 5 triệu|5-10 triệu|10-20 triệu|Trên 20 triệu",
        "$0-$999|$1,000-$9,999|$10,000+",
        "0.125-0.25|0.25-0.5|0.5-1",
        "-10 to -5|-5 to 0|0 to 5",
    ],
)
def test_labels_are_put_in_the_order_of_their_meaning(order):
    assert order_of(order.split("|")) == tuple(order.split("|"))


@pytest.mark.parametrize(
    "labels",
    ["red|green|blue", "low|high", "low|medium|purple", "6 months|2 years|3 years", "Q|S|C"],
)
def test_no_order_is_made_up(labels):
    assert order_of(labels.split("|")) == ()
