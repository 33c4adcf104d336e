#!/usr/bin/env python3
"""Shows that the hunt for false proofs has teeth. Usage: planted_faults.py SCRATCH_FOLDER

Copies the project there and plants faults in its goal generation, each behind a switch, so that one build serves for
all. Fails unless the hunt finds a false proof with each switch on, and none in the same program with it off."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault(
        "a sum may be one past its type",
        "symbolic/arithmetic.rs",
        "self.theory.valid(exact, &expr.ty)",
        "let int = machine_type(expr).unwrap(); self.theory.terms.between(int.min(), exact, int.max() + 1)",
    ),
    Fault("division rounds down", "symbolic/arithmetic.rs", "terms.non_negative(dividend)", "terms.bool(true)"),
    Fault("a cast in code never wraps", "symbolic/expression.rs", "to.includes(from)", "true"),
    Fault(
        "an index may equal the length",
        "symbolic/collections.rs",
        "self.theory.inside(operands[0], operands[1])",
        "self.theory.spans(operands[0], operands[1], operands[1])",
    ),
    Fault(
        "a push in a loop keeps the length",
        "symbolic/loops.rs",
        "matches!(node.kind, ExprKind::Mutate(_, Prim::Swap, _))",
        "matches!(node.kind, ExprKind::Mutate(..))",
    ),
    Fault("no run leaves a loop by `break`", "symbolic/loops.rs", "exits.extend(breaks)", ""),
    Fault(
        "an invariant is not checked after a turn",
        "symbolic/loops.rs",
        "self.check_invariants(looped, GoalKind::InvariantKept)",
        "",
    ),
    Fault("a measure may stay the same", "symbolic/calls.rs", "terms.lt(*after, *before)", "terms.le(*after, *before)"),
    Fault(
        "a call leaves what it is lent alone",
        "symbolic/calls.rs",
        "self.store(&reached, params[position], site)",
        "self.store(&reached, args[position], site)",
    ),
    Fault(
        "a quantifier's range includes its end",
        "symbolic/quantifiers.rs",
        "self.theory.terms.lt(variable, hi)",
        "self.theory.terms.le(variable, hi)",
    ),
]
SWITCH = "PLANTED_FAULT"
HUNT = "hunt::no_run_breaks_what_is_proved"
SEEDS = "0..2000"


def plant(project: Path, scratch: Path) -> None:
    files = subprocess.run(["git", "ls-files"], cwd=project, stdout=subprocess.PIPE, text=True, check=True).stdout
    contents = {name: (project / name).read_bytes() for name in files.splitlines()}
    for number, fault in enumerate(FAULTS):
        name = f"src/vc/{fault.file}"
        text = contents[name].decode()
        if text.count(fault.right) != 1:
            sys.exit(f"{name} no longer has `{fault.right}` once; plant this elsewhere: {fault.name}")
        is_on = f'std::env::var("{SWITCH}").as_deref() == Ok("{number}")'
        contents[name] = text.replace(fault.right, f"if {is_on} {{ {fault.wrong} }} else {{ {fault.right} }}").encode()
    for name, content in contents.items():
        copy = scratch / name
        # A file that is left alone is not compiled again.
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)


def build(scratch: Path) -> str:
    """Gives the path of the test program."""
    command = ["cargo", "test", "--locked", "--test", "suite", "--no-run", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return next(said["executable"] for said in map(json.loads, messages) if said.get("target", {}).get("name") == "suite")


def contradiction(suite: str, seeds: str, switch: str) -> re.Match[str] | None:
    switched = os.environ | {"FORGE_SEEDS": seeds, SWITCH: switch}
    ran = subprocess.run([suite, HUNT], env=switched, capture_output=True, text=True, check=False)
    return re.search(r"^contradiction at seed (\d+).*", ran.stdout, re.MULTILINE)


def is_caught(suite: str, number: int) -> bool:
    found = contradiction(suite, SEEDS, str(number))
    caught = found is not None and contradiction(suite, f"{found[1]}..{int(found[1]) + 1}", "off") is None
    print(f"{'caught' if caught else 'NOT CAUGHT'}: {FAULTS[number].name}\n  {found[0] if found else ''}", flush=True)
    return caught


if len(sys.argv) != 2:
    sys.exit(__doc__)
folder = Path(sys.argv[1])
plant(Path(__file__).resolve().parent.parent, folder)
program = build(folder)
sys.exit(not all([is_caught(program, number) for number in range(len(FAULTS))]))
