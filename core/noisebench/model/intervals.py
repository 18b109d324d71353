"""Figures with their 95% intervals."""

import math

Z95 = 1.959964
"""Standard errors in half of a 95% interval."""


def with_interval(value: float, error: float) -> str:
    """`value` and its 95% interval, to the digits that its standard `error` supports.

    >>> with_interval(0.28077, 0.0002)
    '0.2808 ± 0.0004'
    """
    if not error:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    decimals = max(0, -math.floor(math.log10(error)))
    return f"{value:z,.{decimals}f} ± {Z95 * error:,.{decimals}f}"
