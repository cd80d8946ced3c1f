"""Statistics on plain numbers.

Distributions come from `scipy.special`. Importing `scipy.stats` takes longer than a report on 10,000 trials,
so it serves only in the tests, as the reference for every figure here.
"""
