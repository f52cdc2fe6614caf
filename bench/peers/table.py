# SPDX-License-Identifier: BSD-3-Clause
"""Tables that read well in a terminal and are also reStructuredText."""

import re
from collections.abc import Callable
from dataclasses import dataclass

Justify = Callable[[str, int], str]


def number(value: float) -> str:
    """Three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def ratio(value: float) -> str:
    return f"{value:.2f}x" if value < 10 else f"{value:.0f}x"


def _printable(text: str) -> str:
    return re.sub(r"[^ -~]", "?", text)


def _escape(text: str) -> str:
    """Model names come from file names, and must not become markup."""
    return re.sub(r"[\\*`|<:]|_(?![A-Za-z0-9])|^[^\w(]", r"\\\g<0>", _printable(text))


@dataclass
class Table:
    title: str
    header: list[list[str]]
    rows: list[list[str]]
    justify: Justify = str.rjust  # All columns but the first, in a terminal.

    def _lines(self, clean: Callable[[str], str], justify: Justify) -> list[str]:
        rows = [[clean(cell) for cell in row] for row in self.header + self.rows]
        widths = [max(2, *map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(justify, row[1:], widths[1:])]).rstrip()
            for row in rows
        ]
        rule = "  ".join("=" * width for width in widths)
        return [rule, *lines[: len(self.header)], rule, *lines[len(self.header) :], rule]

    def text(self) -> str:
        return "\n".join([_printable(self.title), *self._lines(_printable, self.justify), ""])

    def rst(self) -> str:
        """A header's later lines start with an empty cell, so each continues the first."""
        body = [f"   {line}" for line in self._lines(_escape, str.ljust)]
        return "\n".join([f".. table:: {_escape(self.title)}", "", *body, ""])
