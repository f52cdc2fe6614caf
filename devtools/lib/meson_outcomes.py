# SPDX-License-Identifier: BSD-3-Clause
"""Print the outcome of each test of the last `meson test` in $QDEV_BUILD, after a label."""

import json
import os
import sys
from pathlib import Path


def describe(label: str, test: dict[str, str]) -> str:
    name = f"{label}: {test['name']}"
    if test["result"] == "SKIP":
        said = (test.get("stderr", "") + test.get("stdout", "")).strip().splitlines()
        return f"skipped: {name} ({said[-1] if said else 'no reason given'})"
    return f"{'passed' if test['result'] in ('OK', 'EXPECTEDFAIL') else 'failed'}: {name}"


def main() -> None:
    logs = Path(os.environ["QDEV_BUILD"], "meson-logs").glob("testlog*.json")
    tests = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    if not tests:
        sys.exit("no test ran")
    for test in tests:
        print(describe(sys.argv[1], test))


if __name__ == "__main__":
    main()
