import pytest

from tilmach_gateway.translate.dates import DateFinder
from tilmach_gateway.translate.quantities import QuantityFinder


@pytest.mark.parametrize(
    ("pair", "text", "expected"),
    [
        ("mn zh", "2019 оны 3-р сарын 8-нд", ["2019年3月8日"]),
        ("en tr", "on March 8, 2019", ["8 Mart 2019"]),
        ("en de", "the 1st of June", ["1. Juni"]),
        ("en zh", "Jan. 9, 2020", ["2020年1月9日"]),
        ("en zh", "2-4 June", ["6月2日至4日"]),
        ("mn zh", "6 сарын 12-нд", ["6月12日"]),
        ("mn zh", "6 сарын 12 хувийн хүү", []),
        ("en tr", "February 30, 2019", []),
        ("en tr", "you may 3 times", []),
    ],
)
def test_dates(pair, text, expected):
    assert [written for _, written in DateFinder(*pair.split()).find(text)] == expected


@pytest.mark.parametrize(
    ("pair", "text", "expected"),
    [
        ("mn zh", "1 сая 250 мянган төгрөг", ["125万"]),
        ("en zh", "$4.25 billion, or 12 thousand each", ["$42.5亿", "1.2万"]),
        ("en zh", "3-4 million", ["300万-400万"]),
        ("tr zh", "2,5 milyonu", ["250万"]),
        ("zh en", "4500万", ["45 million"]),
        ("en zh", "1,500 million", ["15亿"]),
        ("tr zh", "1,500 milyon", ["150万"]),
        ("mn zh", "1.234.567 мянга", ["12.34567亿"]),
        ("mn zh", "1 250 сая", ["12.5亿"]),
        ("en zh", "3 millionaires", []),
        ("en tr", "45 million", []),
    ],
)
def test_quantities(pair, text, expected):
    assert [written for _, written in QuantityFinder(*pair.split()).find(text)] == expected
