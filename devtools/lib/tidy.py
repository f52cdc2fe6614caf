# SPDX-License-Identifier: BSD-3-Clause
"""Run clang-tidy on the named C files, with the flags that the build in $QDEV_BUILD gives them."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = dict[str, str]


def one_command_each(files: list[Path]) -> dict[Path, Command]:
    """Kernels are compiled once per instruction set; take turns, which covers every header."""
    commands: dict[Path, list[Command]] = defaultdict(list)
    database = Path(os.environ["QDEV_BUILD"], "compile_commands.json")
    for command in json.loads(database.read_text()):
        commands[Path(command["directory"], command["file"]).resolve()].append(command)
    for file in files:
        if file not in commands:
            print(f"{file}: not in this build, so not checked")
    built = [file for file in files if file in commands]
    return {file: commands[file][turn % len(commands[file])] for turn, file in enumerate(built)}


def is_tidy(file: Path, database_folder: str) -> bool:
    run = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database_folder, file], capture_output=True, text=True
    )
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    commands = one_command_each([Path(name).resolve() for name in sys.argv[1:]])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        verdicts = list(pool.map(lambda file: is_tidy(file, folder), commands))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
