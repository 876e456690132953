"""Every benchmark that makes its own inputs, one after another, from one fresh seed.

python -m benchmarks
"""

import os
import subprocess
import sys

from benchmarks.common import fresh_seed

SUBJECTS = (
    "growth", "main_job", "scaling", "features", "reading", "studio", "prediction", "rule_report",
    "report_formats", "chaid", "refresh", "combining", "decisions", "load", "memory",
    "large_tables",
    "first_minute",
)  # fmt: skip

os.environ["SEED"] = str(fresh_seed())
for subject in SUBJECTS:
    print(f"\n## {subject}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{subject}"], check=True)
