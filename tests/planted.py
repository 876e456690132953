"""A table with values that no reader of its tree may come to see."""

import re

# Every planted text has this word, and every planted number these digits.
PLANTED = re.compile(r"hush|7[,.]?319[,.]?46\d", re.IGNORECASE)
TRAINING = {
    "target": "Buys",
    "columns": ["Age", "Size", "Team", "Salary"],
    "method": "cart",
    "set_aside": 0.25,
    "steps": [
        {"step": "filter", "condition": {"column": "Email"}},
        {"step": "filter", "condition": {"column": "Site", "values": ["Open"]}},
    ],
}


def planted_csv(rows=480):
    """Buys follows from Age and Size. Team and Salary are offered, and tell nothing.

    The filters remove a size and a class. One more size is had only by the young, who never buy,
    so no split names it.
    """
    lines = ["Age,Size,Team,Salary,Email,Site,Buys"]
    for row in range(rows):
        age, size = row % 40, "SML"[row // 40 % 3]
        buys = "Yes" if age >= 30 and size != "S" else "No"
        size = "hush-size" if age < 5 else size
        email, site = "" if row % 17 == 0 else f"hush{row}@corp.example", "Open"
        if row % 13 == 0:
            site, size, buys = "hush-site", "hush-removed", "hush-class"
        salary = 7_319_460 + row % 7
        lines.append(f"{age},{size},hush-team-{row % 11},{salary},{email},{site},{buys}")
    return "\n".join(lines).encode()


def new_cases():
    """They have shifted away from the size that no split names."""
    return "\n".join(["Age,Size", *(f"{n % 40},{'SML'[n % 3]}" for n in range(900))]).encode()
