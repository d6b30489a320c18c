"""Strategies as plug-ins: declaring, finding, loading and compiling them."""
