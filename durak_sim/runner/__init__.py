"""Sharing deals out over threads or a cluster, and keeping the tallies in run folders."""
