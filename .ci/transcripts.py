"""Checks that each transcript in a file of cases comes to the result beside it."""

import json
import sys
from pathlib import Path

from durak_sim.records.transcript import transcribed

cases = [json.loads(line) for line in Path(sys.argv[1]).read_text("utf-8").splitlines()]
for number, case in enumerate(cases, 1):
    record = json.loads(transcribed(case.pop("text"), f"case {number}")[0][1])
    if wrong := [key for key in case if record.get(key) != case[key]]:
        sys.exit(f"Case {number} comes to another {wrong[0]}.")
print(f"Read all {len(cases)} transcripts.")
