"""How precisely constraints are read from prompts. Takes a GSM8K file and an IFEval file."""

import json
import sys
from pathlib import Path

from core.constraints import infer_rules
from tasksets.files.ifeval import ifeval_gold
from tasksets.files.row import Row


def records(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def meaning(rule):
    return rule.kind, rule.min, rule.max, rule.text.lower(), sorted(value.lower() for value in rule.values)


def listed(record):
    """The first rule of each of the record's checkable instructions."""
    for name, arguments in zip(record["instruction_id_list"], record["kwargs"], strict=True):
        yield from ifeval_gold(Row("", {"instruction_id_list": [name], "kwargs": [arguments]})).rules()[:1]


def main(gsm8k, ifeval):
    problems = records(gsm8k)
    print(
        f"GSM8K: {sum(len(infer_rules(r['question'])) for r in problems)} rules from {len(problems)} problems"
    )
    instructions = inferred = equal = 0
    for record in records(ifeval):
        gold = [meaning(rule) for rule in listed(record)]
        instructions += len(gold)
        for rule in infer_rules(record["prompt"]):
            inferred += 1
            equal += meaning(rule) in gold
            if meaning(rule) not in gold:
                print(f"  {record['key']}, not listed: {rule.describe()}")
    print(f"IFEval: {inferred} rules, {equal} equal to one of its {instructions} checkable instructions")


if __name__ == "__main__":
    main(*sys.argv[1:])
