# SPDX-License-Identifier: BSD-3-Clause
"""Synthetic request targets and domain names for qdev-payload-watch.

The text is model-labelled: a language model wrote these templates and chose which count as
attacks. It shows how the pipeline works, and says nothing about accuracy on real traffic.
"""

import string
from random import Random

WORDS = (
    "account admin api app blog book cart city cloud data docs files forum help home images index "
    "login mail map media music news order page photo report search shop sport store team travel "
    "update user video view weather web wiki"
)
INJECTIONS = (
    "{number}' OR '{number}'='{number}",
    "{word}' OR {number}={number}--",
    "{number} UNION SELECT {word},{number} FROM users--",
    "{number}; DROP TABLE {word}--",
    "<script>alert({number})</script>",
    "<img src={word} onerror=alert({number})>",
    "../../../../etc/passwd",
    "{word};cat /etc/passwd",
)


def word(random: Random) -> str:
    return random.choice(WORDS.split())


def target(random: Random, is_attack: bool) -> str:
    path = "/" + "/".join(word(random) for _ in range(random.randint(1, 2)))
    if is_attack:
        value = random.choice(INJECTIONS).format(word=word(random), number=random.randint(1, 99))
    elif random.random() < 0.3:
        return path + random.choice(["", "/", ".html", ".png", ".js"])
    else:
        value = "&page=".join(
            random.choice([word(random), str(random.randint(1, 9999))])
            for _ in range(random.randint(1, 3))
        )
    return f"{path}?{word(random)}={value}"


def domain(random: Random, is_attack: bool) -> str:
    """An attack is a name as a malware's generator makes them."""
    if is_attack:
        name = "".join(
            random.choices(string.ascii_lowercase + string.digits, k=random.randint(16, 28))
        )
    else:
        name = random.choice(["", "www.", "mail.", "cdn."]) + random.choice(["", "-"]).join(
            word(random) for _ in range(random.randint(1, 3))
        )
    return f"{name}.{random.choice(['com', 'net', 'org', 'info'])}"
