"""The generated pages are fresh. The check plays every built-in, so it comes after the tests that compile them."""

import runpy

import pytest
from conftest import ROOT


@pytest.mark.slow
def test_the_reports_are_fresh_and_small(monkeypatch):
    monkeypatch.setattr("sys.argv", ["guide.py", "--check"])
    assert runpy.run_path(str(ROOT / "experiments" / "guide.py"), run_name="__main__")["paths"] == []
    assert sum(file.stat().st_size for file in (ROOT / "reports").rglob("*")) < 5_000_000
