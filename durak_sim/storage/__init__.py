"""Runs: carrying a plan out, and the folder that is opened, resumed, written and verified for it.

A *tally* is a named count, such as a strategy's wins. A *block* holds the tallies of a range of deals, and a *ledger*
holds the blocks of one job, under the job's *label*. A folder's *manifest* lists its studies and its files' hashes.
"""
