"""Runs the experiments behind reports/, and writes its pages and figures.

With --check, it fails if they are stale. With --speeds, it times every strategy of the ladder again.

The words are in pages/. Where they depend on how a result came out they say so with `expect`, and the build fails if
that no longer holds.
"""

import ast
import hashlib
import json
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2

import durak_sim
import durak_sim.strategies

HERE = Path(__file__).resolve().parent
ROOT, RESULTS = HERE.parent, HERE.parent / "reports" / "results.json"
EXPERIMENTS = sorted(file for file in HERE.glob("*.toml") if file.stem != "champion")
PAGES = {
    "match": "reports/README.md",
    "claims": "reports/claims.md",
    "lessons": "reports/lessons.md",
    "playbooks": "reports/playbooks.md",
    "ladder": "docs/ladder.md",
}
KEPT_PLAYBOOKS = {"cards": ("no-memory", "pickups", "match"), "discovered": ("duel", "teams", "transfer")}
GIVEAWAYS = HERE / "giveaways.py"
START, END = "<!-- lines -->\n", "<!-- end of lines -->\n"  # of the part of the README that is generated
TASKS = {
    "lead": "You lead.",
    "add": "You may add to your lead.",
    "defend": "You defend.",
    "throw in": "You may throw in.",
    "pile on": "The defender has given up.",
}
Json = dict[str, Any]


@dataclass(frozen=True)
class Figure:
    experiment: str
    title: str | None
    study: str | None
    chart: str | None


@cache
def play_of(name: str) -> list[Json]:
    """A few games by a built-in, which change with the engine or the strategy."""
    presets = ("duel", "transfer", "teams", "classic")
    return [durak_sim.run(name, "random", rules=rules, games=8).to_dict()["bouts"] for rules in presets]


@cache
def methods() -> list[Any]:
    """A few estimates, which change with a statistical method."""
    league = durak_sim.tournament("random", "lowest", "thrifty", games=200).to_dict()
    verdict = durak_sim.compare("thrifty", "lowest", min_games=20_000).to_dict()
    return [league["table"], [rating["elo"] for rating in league["ratings"]], verdict["difference"]]


@cache
def judges_values() -> str:
    """Those of one position, which change with the judge's method."""
    position: Json = {"hand": "7C 9S JS KC 8H", "trump": "9H", "table": "8D/JD 8S"}
    return json.dumps(durak_sim.analyze(**position, policy="lowest", samples=200).to_dict()["moves"])


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def fingerprint(file: Path) -> str:
    """Of one experiment's questions, and of the built-ins that it names. No other strategy can make it stale."""
    text = file.read_text("utf-8")
    text += "".join((HERE / name).read_text("utf-8") for name in sorted({*re.findall(r"[\w./-]+\.playbook", text)}))
    text += "".join((HERE / name).read_text("utf-8") for name in sorted({*re.findall(r"\b\w+\.py\b", text)}))
    if '"discover"' in text:
        text += f"lowest champion veteran {durak_sim.discover.__kwdefaults__}"  # its defaults
    if '"discover"' in text or '"analyze"' in text or '"review"' in text:
        text += judges_values()
    named = sorted(set(re.findall(r"\w+", text)) & set(dir(durak_sim.strategies)))
    return short_hash(json.dumps([text, methods(), *map(play_of, named)]).encode())


def run(file: Path) -> Any:
    """Carries on in runs/ where it can, so that a rebuild after a change of words plays nothing."""
    print(f"{file.stem} ...", file=sys.stderr)
    folder = ROOT / "runs" / "reports" / file.stem
    try:
        return durak_sim.experiment(file, out=folder)
    except durak_sim.InputError:
        return durak_sim.experiment(file, out=folder, overwrite=True)


def portable(study: Json) -> Json:
    """A study's JSON without the path of a file in runs/."""
    return {key: value for key, value in study.items() if key != "spec"}


def speeds(known: Json) -> Json:
    """Times the strategies of the ladder that have not been timed."""
    ladder = set(re.findall(r"\w+", (HERE / "ladder.toml").read_text("utf-8"))) & set(dir(durak_sim.strategies))
    if not (names := sorted(name for name in ladder if f"{name} duel" not in known)):
        return known
    command = [sys.executable, "-m", "durak_sim", "bench", *names, "--threads", "1", "--seconds", "1", "--json"]
    timings = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=ROOT).stdout)["timings"]
    return known | {f"{row['strategy']} {row['rules']}": int(float(f"{row['games_a_second']:.2g}")) for row in timings}


def giveaways_fingerprint() -> str:
    text = GIVEAWAYS.read_text("utf-8")
    return short_hash(json.dumps([text, play_of("master2"), play_of("casual")]).encode())


def giveaways(known: Json) -> Json:
    """Measures them again, unless the known ones are fresh."""
    if known.get("fingerprint") == giveaways_fingerprint():
        return known
    print("giveaways ...", file=sys.stderr)
    printed = subprocess.run([sys.executable, GIVEAWAYS], check=True, stdout=subprocess.PIPE).stdout
    return json.loads(printed) | {"fingerprint": giveaways_fingerprint()}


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
    chosen = [(title, study) for title, study in studies.items() if title.startswith(prefix)]
    scores = [(title.removeprefix(prefix), study["strategies"][0]["score"]) for title, study in chosen]
    return sorted(scores, key=lambda row: row[1]["mean"])


def against(tournament: Json, player: str, opponent: str) -> Any:
    """A cell of the cross table."""
    return tournament["table"][tournament["names"].index(player)][tournament["names"].index(opponent)]


def judge(name: str, studies: Json) -> tuple[str, Json, Json]:
    """The verdict on a claim, and its smallest and largest effect. A study titled "Also ..." is an aside."""
    main = {title: study for title, study in studies.items() if not title.startswith("Also")}
    if name == "luck-of-the-deal":
        # The deal decides where even the better side, or either of two equals, is behind without a trump.
        hands = [study["strategies"][0]["why"]["by_trumps"] for study in main.values() if "games" in study]
        effects = [_gap(hand[3]["score"], hand[0]["score"]) for hand in hands]
        holds = [hand[0]["score"]["high"] < 0.5 for hand in hands]
    elif name == "house-rules":
        ranked = [by_score(main, f"{rules}, ") for rules in ("duel", "teams")]
        effects = [_gap(scores[-1][1], scores[0][1]) for scores in ranked]
        holds = [sign(change) > 0 for change in effects]
    else:
        effects = list(map(effect, main.values()))
        holds = [sign(change) > 0 for change in effects]
        if name == "seat-order":
            holds += [study["seats"][1]["score"]["high"] < 0.5 for study in main.values()]
    effects.sort(key=lambda change: change["mean"])
    return "true" if all(holds) else "it depends" if any(holds) else "false", effects[0], effects[-1]


def in_matches(name: str, results: Json) -> list[Json]:
    """The effects of a claim on a match of teams, the smallest first."""
    own = [study for title, study in results["the-claims-in-matches"].items() if title.startswith(f"{name}: ")]
    if name == "luck-of-the-deal":
        hands = [study["strategies"][0]["why"]["by_trumps"] for study in own]
        effects = [_gap(hand[3]["score"], hand[0]["score"]) for hand in hands]
    elif name == "house-rules":
        scores = sorted((study["sides"][0]["score"] for study in own), key=lambda score: score["mean"])
        effects = [_gap(scores[-1], scores[0])]
    else:
        effects = list(map(effect, own))
    return sorted(effects, key=lambda change: change["mean"])


def dealt(study: Json, ours: int, theirs: int, leads: bool) -> Any:
    """A side's score after such a deal."""
    rows = {(row["trumps"], row["their_trumps"], row["leads"]): row for row in study["by_deal"]}
    return rows[ours, theirs, leads]["score"]


def strongest_giveaways(players: Json) -> list[str]:
    """Their names, in the order of how far they beat a blind guess for the player for whom they do so least."""

    def least_gain(name: str) -> float:
        return min(own[name]["true"]["mean"] - own[name]["blind"] for own in players.values())

    return sorted(players["casual"], key=least_gain, reverse=True)


def shown(estimate: Json, digits: int = 1, scale: int = 100, plus: str = "", unit: str = "") -> str:
    """The margin is rounded as in durak-sim's own reports, but never down to 0."""
    half = max(estimate["high"] - estimate["mean"], estimate["mean"] - estimate["low"]) * scale
    mean = f"{round(estimate['mean'] * scale, digits) + 0.0:{plus}.{digits}f}".replace("-", "−")
    margin = max(half, 10**-digits) if half else 0
    return f"{mean}{unit} ±{margin:.{digits}f}"


def suited(text: str) -> str:
    """With the cards as people write them."""
    signs = dict(zip("CDHS", "♣♦♥♠", strict=True))
    return re.sub(r"\b([2-9TJQKA])([CDHS])\b", lambda card: card[1].replace("T", "10") + signs[card[2]], text)


def positions() -> Json:
    """What was typed for each example, by the name of its claim."""
    examples = tomllib.loads((HERE / "examples.toml").read_text("utf-8"))
    return {study["title"]: examples | study for study in examples["study"]}


def situation(example: Json) -> str:
    """The position of an example of `discover`, in a few sentences."""
    seen, seat = example["table"], example["seat"]

    def held(other: int) -> str:
        size, known = seen["counts"][other], seen["known"][other]
        cards = {0: "no cards", 1: "one card"}.get(size, f"{size} cards")
        return cards if not known else known if len(known.split()) == size else f"{cards}, among them {known}"

    rival = seen["roles"].index("attacks" if seen["roles"][seat] == "defends" else "defends")
    partner = f" your partner {held((seat + 2) % 4)}," if seen["teams"] else ""
    hands = f"You hold {seen['hand']},{partner} and your rival {held(rival)}."
    stock = f"the stock has {seen['stock']}" if seen["stock"] else "the stock is gone"
    task = next(words for phase, words in TASKS.items() if f"seat {seat} to {phase}" in example["position"])
    table = " ".join("/".join(filter(None, pair)) for pair in seen["table"])
    trumps = f"Trumps are {suited(seen['trump'])[-1]}, and {stock}."
    if points := example.get("points"):
        ours = sum(points[seat % 2 :: 2])
        theirs = sum(points) - ours
        trumps = f"Your team has {ours} and theirs {theirs} in penalty points. {trumps}" if any(points) else trumps
    on_the_table = f" The table has {table}." if table else ""
    return suited(f"{trumps} {hands}{on_the_table} {task}")


def spoken(move: str) -> str:
    verb, _, card = suited(move).partition(" ")
    return {"pass": "passing", "take": "taking", "transfer": f"a transfer with the {card}"}.get(verb, f"the {card}")


def playbook_files(stored: Json) -> dict[str, str]:
    """What `discover` found, by the path of its file."""
    files = {}
    for experiment, titles in KEPT_PLAYBOOKS.items():
        for title, study in stored["results"].get(experiment, {}).items():
            if title in titles:
                lines = [f"# {line['sentence']}\n{line['text']}\n" for line in study["lines"]]
                files[f"reports/playbooks/{title}.playbook"] = "\n".join(lines)
    return files


def veterans_rules() -> str:
    """From the top of its file, where they stand beside their code."""
    words = ast.get_docstring(ast.parse((ROOT / "strategies" / "veteran.py").read_text("utf-8"))) or ""
    return re.sub(r"^([A-Z][\w ]+)\n(?=\d)", r"**\1**\n\n", words.partition("\n\n")[2], flags=re.MULTILINE)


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
    pages.globals |= {"expect": expect, "figure": figure, "by_score": by_score, "against": against, **stored}
    pages.globals |= {"positions": positions(), "veterans_rules": veterans_rules()}
    pages.globals |= {"in_matches": partial(in_matches, results=stored["results"])}
    pages.globals["plain_words"] = tomllib.loads((HERE / "pages" / "plain-words.toml").read_text("utf-8"))
    pages.globals |= {"dealt": dealt, "strongest_giveaways": strongest_giveaways}
    pages.globals["judge"] = lambda name: judge(name, stored["results"][name])
    pages.filters |= {
        "effect": effect,
        "sign": sign,
        "above_even": lambda difference: {end: value + 0.5 for end, value in difference.items()},
        "suited": suited,
        "situation": situation,
        "spoken": spoken,
        "pp": partial(shown, plus="+"),
        "size": shown,
        "percent": partial(shown, unit="%"),
        "elo": partial(shown, digits=0, scale=1, plus="+"),
        "commas": "{:,}".format,
    }
    texts = {path: pages.get_template(f"{name}.md.jinja").render() for name, path in PAGES.items()}
    texts = {path: re.sub(r"\n{3,}", "\n\n", text) for path, text in texts.items()}
    readme = (ROOT / "README.md").read_text("utf-8")
    part = pages.get_template("lines.md.jinja").render()
    readme = readme.partition(START)[0] + START + part + END + readme.partition(END)[2]
    return texts | playbook_files(stored) | {"README.md": readme}, figures


def stamp(stored: Json, path: str, figure: Figure) -> str:
    """It changes with the figure's file, with what the page asks for, and with the experiment that it shows."""
    asked = repr(figure) + stored["fingerprints"][figure.experiment]
    return short_hash(asked.encode() + (ROOT / path).read_bytes())


def read_stored() -> Json:
    empty: Json = {key: {} for key in ("fingerprints", "speeds", "giveaways", "titles", "results", "figures")}
    stored = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    return {key: stored.get(key, nothing) for key, nothing in empty.items()}


def save(stored: Json) -> None:
    RESULTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n", newline="\n")


def stale_experiments(stored: Json) -> Iterator[Path]:
    return (file for file in EXPERIMENTS if stored["fingerprints"].get(file.stem) != fingerprint(file))


def write(texts: dict[str, str]) -> None:
    for path, text in texts.items():
        (ROOT / path).parent.mkdir(exist_ok=True)
        (ROOT / path).write_text(text, "utf-8", newline="\n")


def stale_figures(stored: Json, figures: dict[str, Figure]) -> list[str]:
    drawn = {path: stamp(stored, path, figure) for path, figure in figures.items() if (ROOT / path).exists()}
    return [path for path in figures if path not in drawn or stored["figures"].get(path) != drawn[path]]


def build(timing_all: bool) -> None:
    """Plays only the experiments that are stale, or whose figures are."""
    stored, results = read_stored(), {}
    for file in stale_experiments(stored):
        result = results[file.stem] = run(file)
        stored["fingerprints"][file.stem], stored["titles"][file.stem] = fingerprint(file), result.title
        stored["results"][file.stem] = {study.title: portable(study.to_dict()) for study in result.studies}
        write(playbook_files(stored))  # experiments that come later play them
    for key in ("fingerprints", "titles", "results"):
        stored[key] = {file.stem: stored[key][file.stem] for file in EXPERIMENTS}
    stored["speeds"] = speeds({} if timing_all else stored["speeds"])
    stored["giveaways"] = giveaways(stored["giveaways"])
    save(stored)  # so that a page whose words no longer fit loses no games
    texts, figures = render(stored)
    write(texts)
    (RESULTS.parent / "figures").mkdir(exist_ok=True)
    for path in stale_figures(stored, figures):
        figure = figures[path]
        result = results.get(figure.experiment) or run(HERE / f"{figure.experiment}.toml")
        result = next((study for study in result.studies if study.title == figure.study), result)
        result.plot(figure.chart, title=figure.title).savefig(ROOT / path, dpi=120, metadata={"Software": None})
    stored["figures"] = {path: stamp(stored, path, figure) for path, figure in figures.items()}
    save(stored)


def stale() -> list[str]:
    stored = read_stored()
    if experiments := list(stale_experiments(stored)):
        return [file.name for file in experiments]
    if stored["giveaways"].get("fingerprint") != giveaways_fingerprint():
        return [GIVEAWAYS.name]
    texts, figures = render(stored)
    return [path for path in texts if (ROOT / path).read_text("utf-8") != texts[path]] + stale_figures(stored, figures)


if __name__ == "__main__":
    if "--check" not in sys.argv:
        build(timing_all="--speeds" in sys.argv)
    elif paths := stale():
        sys.exit(f"Stale: {', '.join(paths)}. Rebuild with: make reports")
