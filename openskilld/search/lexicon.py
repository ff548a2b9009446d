"""What the ranker knows of language before it has seen any skill."""

# ruff: noqa: SIM905

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been before being both but by can cannot could
    couldn d did didn do does doesn doing don each either else for from had has hasn have haven having he her here hers
    him his how i if in into is isn it its itself just ll m may me might mine more most much must my myself no nor not
    of on once only onto or other our ours please re s shall she should shouldn so some such t than that the their
    theirs them then there these they this those through to too until upon us ve very via was wasn we were weren what
    when where whether which while who whom whose why will with within without won would wouldn you your yours
    """.split()
)
