#!/usr/bin/env python3
"""Gives cvc5 each query that `forge export smt2` writes. Usage: recheck.py FORGE PATH...

Fails if cvc5 cannot read a query, finds a model for a goal that forge proved, proves a goal that a real input breaks,
or confirms too few of the proved goals."""

import json
import re
import subprocess
import sys
from collections import defaultdict

# Counted in cvc5's own steps, so that load changes no answer.
CVC5 = ["cvc5", "--lang=smt2", "--rlimit-per=100000"]
LEAST_CONFIRMED = 0.95


def answer(query: str) -> str:
    ran = subprocess.run(CVC5, input=query, capture_output=True, text=True, check=False)
    said = ran.stdout.split()[-1:]
    if ran.returncode != 0 or said not in (["sat"], ["unsat"], ["unknown"]):
        sys.exit(f"cvc5 could not read this:\n{query}\n{ran.stdout}{ran.stderr}")
    return said[0]


def recheck(forge: str, path: str) -> tuple[int, int, int]:
    """How many proved goals cvc5 confirms, how many there are, and for how many refuted ones it has a model."""
    script = subprocess.run([forge, "export", "smt2", path], stdout=subprocess.PIPE, text=True, check=True).stdout
    checked = subprocess.run([forge, "check", "--json", "--battery=off", path], stdout=subprocess.PIPE, check=False)
    goals = [goal for item in json.loads(checked.stdout)["items"] for goal in item["goals"]]
    refuted = {goal["address"] for goal in goals if goal["status"] == "refuted"}
    answers: dict[tuple[str, str], set[str]] = defaultdict(set)
    for query in script.split("(reset)\n"):
        if label := re.search(r'^\(echo "(.+) (\w+)"\)$', query, re.MULTILINE):
            answers[label[1], label[2]].add(answer(query))
    for (address, status), said in answers.items():
        if (status == "proved" and "sat" in said) or (address in refuted and said == {"unsat"}):
            sys.exit(f"{path}: forge and cvc5 disagree on {address}")
    proved = [said for (_, status), said in answers.items() if status == "proved"]
    broken = sum("sat" in said for (address, _), said in answers.items() if address in refuted)
    return proved.count({"unsat"}), len(proved), broken


confirmed, proved, broken = map(sum, zip(*(recheck(sys.argv[1], path) for path in sys.argv[2:])))
print(f"cvc5 confirms {confirmed} of {proved} proved goals, and has a model for {broken} refuted ones")
sys.exit(confirmed < LEAST_CONFIRMED * proved or broken == 0)
