#!/usr/bin/env python3
"""Commits the working tree to a new repository, so that a test from a git URL sees edits too.

snapshot.py FOLDER    makes the repository there, and prints its URL
"""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def commit(repository: Path) -> str:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name, follow_symlinks=False)
    git = "git -c user.name=test -c user.email=test -c commit.gpgsign=false"
    for step in ("init -q", "add -A", "commit -qm test"):
        subprocess.run(f"{git} {step}".split(), cwd=repository, check=True)
    return repository.resolve().as_uri()


if __name__ == "__main__":
    print(commit(Path(sys.argv[1])))
