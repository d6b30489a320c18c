"""Runs the experiments behind reports/, and writes its pages and figures. With --check, fails if they are stale.

It uses only durak-sim's public functions and commands. The words are in pages/; where they depend on how a result
came out they say so with `expect`, and the build fails if that no longer holds.
"""

import hashlib
import json
import math
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

import durak_sim
import durak_sim.strategies

HERE = Path(__file__).resolve().parent
ROOT, RESULTS = HERE.parent, HERE.parent / "reports" / "results.json"
EXPERIMENTS = sorted(file for file in HERE.glob("*.toml") if file.stem != "champion")
PAGES = {"guide": "reports/README.md", "cardzmania": "reports/cardzmania.md", "ladder": "docs/ladder.md"}
START, END = "<!-- findings -->\n", "<!-- end of findings -->\n"
Json = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    experiment: str
    title: str | None
    study: str | None
    chart: str | None


def fingerprint() -> str:
    """Of the questions, and of a few games by every built-in, which change with the engine, a strategy or a method."""
    names = dir(durak_sim.strategies)
    played = [
        durak_sim.tournament(names, rules=rules, games=8).to_dict()["table"]
        for rules in ("duel", "transfer", "teams", "classic")
    ]
    played.append(durak_sim.compare("champion", "counter", min_games=20_000).to_dict()["difference"])
    texts = [file.read_text("utf-8") for file in [*EXPERIMENTS, HERE / "habits.py"]]
    return hashlib.sha256(json.dumps([texts, played]).encode()).hexdigest()


def run(file: Path) -> Any:
    """Carries on in runs/ where it can, so that a rebuild after a change of words plays nothing."""
    print(f"{file.stem} ...", file=sys.stderr)
    folder = ROOT / "runs" / "reports" / file.stem
    try:
        return durak_sim.experiment(file, out=folder)
    except durak_sim.InputError:
        return durak_sim.experiment(file, out=folder, overwrite=True)


def speeds() -> Json:
    command = [sys.executable, "-m", "durak_sim", "bench", *dir(durak_sim.strategies), "--threads", "1", "--json"]
    timings = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=ROOT).stdout)["timings"]
    return {f"{own['strategy']} {own['rules']}": int(float(f"{own['games_a_second']:.2g}")) for own in timings}


def effect(study: Json) -> Json:
    """What a study says of its claim, as a difference in score: from the rival habit, or from one half."""
    if "difference" in study:
        return study["difference"]
    score = (study["strategies"] if len(study["strategies"]) > 1 else study["seats"])[0]["score"]
    return {end: value - 0.5 for end, value in score.items()}


def sign(estimate: Json) -> int:
    return (estimate["low"] > 0) - (estimate["high"] < 0)


def _gap(high: Json, low: Json) -> Json:
    """The ends are added up, which is wider than it need be but holds however the two are related."""
    return {"mean": high["mean"] - low["mean"], "low": high["low"] - low["high"], "high": high["high"] - low["low"]}


def by_score(studies: Json, prefix: str) -> list[tuple[str, Json]]:
    own = [(title, study) for title, study in studies.items() if title.startswith(prefix)]
    scores = [(title.removeprefix(prefix), study["strategies"][0]["score"]) for title, study in own]
    return sorted(scores, key=lambda row: row[1]["mean"])


def judge(name: str, studies: Json) -> tuple[str, Json, Json]:
    """The verdict on a claim, and its smallest and largest effect. A study titled "Also ..." is an aside."""
    main = {title: study for title, study in studies.items() if not title.startswith("Also")}
    if name == "luck-of-the-deal":
        # The deal decides where even the better side, or either of two equals, is behind without a trump.
        hands = [own["strategies"][0]["why"]["by_trumps"] for own in main.values() if "games" in own]
        effects = [_gap(own[3]["score"], own[0]["score"]) for own in hands]
        holds = [own[0]["score"]["high"] < 0.5 for own in hands]
    elif name == "house-rules":
        ranked = [by_score(main, f"{rules}, ") for rules in ("duel", "teams")]
        effects = [_gap(own[-1][1], own[0][1]) for own in ranked]
        holds = [sign(own) > 0 for own in effects]
    else:
        effects = list(map(effect, main.values()))
        holds = [sign(own) > 0 for own in effects]
        if name == "seat-order":
            holds += [own["seats"][1]["score"]["high"] < 0.5 for own in main.values()]
    effects.sort(key=lambda own: own["mean"])
    return "true" if all(holds) else "it depends" if any(holds) else "false", effects[0], effects[-1]


def shown(estimate: Json, digits: int = 1, scale: int = 100, plus: str = "", unit: str = "") -> str:
    """The margin is rounded up."""
    half = max(estimate["high"] - estimate["mean"], estimate["mean"] - estimate["low"]) * scale
    mean = f"{round(estimate['mean'] * scale, digits) + 0.0:{plus}.{digits}f}".replace("-", "−")
    return f"{mean}{unit} ±{math.ceil(half * 10**digits) / 10**digits:.{digits}f}"


def expect(*conditions: bool) -> str:
    if not all(conditions):
        raise SystemExit(f"The words in pages/ no longer fit the results: {conditions}. Reword them.")
    return ""


def render(stored: Json) -> tuple[dict[str, str], dict[str, Figure]]:
    """The text of each page, and the figures that the pages ask for, by their paths."""
    figures: dict[str, Figure] = {}

    def figure(
        name: str, experiment: str, title: str | None, study: str | None = None, chart: str | None = None
    ) -> str:
        figures[f"reports/figures/{name}.png"] = Figure(experiment, title, study, chart)
        return f"figures/{name}.png"

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "pages"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.globals |= {"expect": expect, "figure": figure, "by_score": by_score, **stored}
    pages.globals["judge"] = lambda name: judge(name, stored["results"][name])
    pages.filters |= {
        "effect": effect,
        "sign": sign,
        "points": partial(shown, plus="+"),
        "percent": partial(shown, unit="%"),
        "plain": partial(shown, digits=2, scale=1),
        "elo": partial(shown, digits=0, scale=1, plus="+"),
        "commas": "{:,}".format,
    }
    texts = {path: pages.get_template(f"{name}.md.jinja").render() for name, path in PAGES.items()}
    before, _, rest = (ROOT / "README.md").read_text("utf-8").partition(START)
    findings = pages.get_template("findings.md.jinja").render()
    return texts | {"README.md": before + START + findings + END + rest.partition(END)[2]}, figures


def stamp(path: str, figure: Figure) -> str:
    return hashlib.sha256(repr(figure).encode() + (ROOT / path).read_bytes()).hexdigest()[:16]


def build() -> None:
    results = {file.stem: run(file) for file in EXPERIMENTS}
    stored: Json = {
        "fingerprint": fingerprint(),
        "speeds": speeds(),
        "titles": {name: result.title for name, result in results.items()},
        "results": {name: {own.title: own.to_dict() for own in result.studies} for name, result in results.items()},
    }
    texts, figures = render(stored)
    for path, text in texts.items():
        (ROOT / path).write_text(text, "utf-8", newline="\n")
    (RESULTS.parent / "figures").mkdir(exist_ok=True)
    for path, own in figures.items():
        result = results[own.experiment]
        result = next((study for study in result.studies if study.title == own.study), result)
        result.plot(own.chart, title=own.title).savefig(ROOT / path, dpi=120, metadata={"Software": None})
    stored["figures"] = {path: stamp(path, own) for path, own in figures.items()}
    RESULTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n", newline="\n")


def stale() -> list[str]:
    stored = json.loads(RESULTS.read_text())
    texts, figures = render(stored)
    found = ["reports/results.json"] * (stored["fingerprint"] != fingerprint())
    found += [path for path, text in texts.items() if (ROOT / path).read_text("utf-8") != text]
    return found + [path for path, own in figures.items() if stored["figures"].get(path) != stamp(path, own)]


if __name__ == "__main__":
    if "--check" not in sys.argv:
        build()
    elif paths := stale():
        sys.exit(f"Stale: {', '.join(paths)}. Rebuild with: make reports")
