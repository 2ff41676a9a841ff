import re
import subprocess
import sys
from pathlib import Path


def test_random_presses_cause_no_exception_hang_leaked_thread_or_lost_work():
    script = Path(__file__).parents[3] / "benchmarks" / "monkey.py"
    result = subprocess.run([sys.executable, script, "400", "1"], capture_output=True, text=True, timeout=900)
    assert result.returncode == 0 and "400 presses" in result.stdout, result.stderr[-3000:]
    assert re.search(r"[1-9]\d* maps?, [1-9]\d* bookmarks?", result.stdout), result.stdout
