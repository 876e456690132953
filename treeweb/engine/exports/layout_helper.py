"""The process in which Graphviz runs: a line of DOT in, a line of node centres out.

It ends when its input closes, so it never outlives the process that started it.
"""

import json
import sys

POINTS_PER_INCH = 72


def main() -> None:
    import pygraphviz

    for source in sys.stdin:
        plain = pygraphviz.AGraph(string=source).draw(format="plain", prog="dot").decode()
        records = (line.split() for line in plain.splitlines() if line.startswith("node "))
        centres = {
            name: (float(x) * POINTS_PER_INCH, float(y) * POINTS_PER_INCH)
            for _kind, name, x, y, *_rest in records
        }
        print(json.dumps(centres), flush=True)


if __name__ == "__main__":
    main()
