"""How strong a hidden confounder would have to be to erase an effect."""

import math

from core.models.effects import Interval, RiskRatio, Sensitivity


def robustness_value(effect: float, variance_ratio: float) -> float:
    """Cinelli and Hazlett (2020). `variance_ratio` turns the effect into Cohen's partial f."""
    if effect == 0:
        return 0.0
    return 2 / (1 + math.sqrt(1 + 4 * variance_ratio / effect / effect))


def e_value(risk_ratio: float) -> float:
    """VanderWeele and Ding (2017)."""
    away = max(risk_ratio, 1 / risk_ratio)
    return away + math.sqrt(away * (away - 1))


def sensitivity(
    estimate: float, interval: Interval, variance_ratio: float, ratio: RiskRatio | None
) -> Sensitivity:
    whole = robustness_value(estimate, variance_ratio)
    partial = robustness_value(_nearest(interval, 0.0), variance_ratio)
    words = (
        f"To erase the estimate, a hidden confounder would have to explain {whole:.1%} of the "
        "remaining variance of both the treatment and the outcome. "
    )
    if partial:
        words += f"With {partial:.1%}, the interval would reach zero."
    else:
        words += "The interval holds zero already."
    if ratio:
        words += (
            " To erase the risk ratio, it would need a risk ratio of "
            f"{e_value(ratio.estimate):.3g} with both."
        )
    return Sensitivity(
        robustness_value=whole,
        robustness_value_of_interval=partial,
        e_value=e_value(ratio.estimate) if ratio else None,
        e_value_of_interval=e_value(_nearest(ratio.interval, 1.0)) if ratio else None,
        explanation=words,
    )


def _nearest(interval: Interval, value: float) -> float:
    return min(max(value, interval[0]), interval[1])
