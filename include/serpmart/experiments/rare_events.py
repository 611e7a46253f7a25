"""A test for events that are too rare for the normal approximation. It may be read every day."""

from math import exp, log

from scipy.special import betainc, betaln

from serpmart.experiments.sums import DENOMINATOR, NUMERATOR, Sums


def excess_p_value(control: Sums, variant: Sums) -> float:
    """The one-sided p-value of the variant's rate being higher.

    At equal rates, an event falls in the variant as often as a request does. The p-value is 1 ÷ the likelihood ratio
    of a higher share, averaged over all such shares. The number of events is Kish's effective number of users, so
    one user's many events count as one.
    """
    both = control + variant
    if not (control.ratio is not None and variant.ratio and variant.ratio > control.ratio):
        return 1.0
    share, events = variant.total(DENOMINATOR) / both.total(DENOMINATOR), both.contributors(NUMERATOR)
    ours = events * variant.total(NUMERATOR) / both.total(NUMERATOR)
    theirs = events - ours
    if_higher = betaln(ours + 1, theirs + 1) + log(betainc(theirs + 1, ours + 1, 1 - share) / (1 - share))
    return exp(min(0.0, ours * log(share) + theirs * log(1 - share) - if_higher))
