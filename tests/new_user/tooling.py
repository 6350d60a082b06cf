"""Checks that rustc's lints, rustdoc, `dbg!` and a debugger treat a kernel as a Rust function."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_suffix(".rs").read_text()


def marked(verb: str) -> list[tuple[int, str]]:
    """The lines of the program whose comment starts with `verb`, and the rest of each comment."""
    lines = enumerate(PROGRAM.splitlines(), 1)
    return [(at, line.split(f"// {verb} ")[1]) for at, line in lines if f"// {verb} " in line]


def run(command: list[str], project: Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}error: {command[0]} failed in {project}")
    return done


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"error: {what}: expected {expected}, found {found}")


def build_and_check_warnings(project: Path) -> str:
    """Gives the program, which has debug information."""
    cargo = run(["cargo", "rustc", "--message-format=json", "--", "-g", "-Cstrip=none"], project)
    records = [json.loads(line) for line in cargo.stdout.splitlines()]
    warnings = [record["message"] for record in records if record["reason"] == "compiler-message"]
    found = [(it["spans"][0]["line_start"], it["message"]) for it in warnings if it["spans"]]
    names = sorted((line, re.findall(r"`([a-z_]+)`", text)[0]) for line, text in found)
    expect("the warnings", names, marked("warns of"))
    (program,) = (record["executable"] for record in records if record.get("executable"))
    return str(program)


def check_dbg(program: str, project: Path) -> None:
    first, second, third, fourth = (f"[src/main.rs:{line}" for line, _ in marked("prints"))
    expected = [
        f"{first}:31] n = 0 at n = 0",
        f"{first}:24] a[dbg!(n)] >> 6 = 0 at n = 0",
        f"{first}:31] n = 1 at n = 1",
        f"{first}:24] a[dbg!(n)] >> 6 = 3 at n = 1",
        f"{second}:9] out[1:] + 1 = 9 at [0]",
        f"{third}:9] (N, N > 1).0 = 2",
        f"{third}:9] (N, N > 1).1 = true",
        f"{fourth}:9] a[0] * 0.1 = {3 * 0.1}",
    ]
    expect("what `dbg!` printed", run([program], project).stderr.splitlines(), expected)


def check_breakpoints(program: str, project: Path) -> None:
    if not shutil.which("gdb"):
        sys.exit("error: gdb is not on PATH: run `apt-get install gdb`")
    steps: list[str] = []
    for line, _ in marked("stops in"):
        steps += [f"tbreak main.rs:{line}", "continue" if steps else "run", "backtrace 1"]
    gdb = run(["gdb", "-batch", "-nx", *(f"-ex={step}" for step in steps), program], project)
    frames = re.findall(r"^#0 .*?\b\w+::(\w+)::__ndkernel::.* at src/main.rs:\d+", gdb.stdout, re.M)
    expect(f"where gdb stopped\n{gdb.stdout}", frames, [name for _, name in marked("stops in")])


def check_rustdoc(project: Path) -> None:
    run(["cargo", "doc", "--no-deps"], project)
    page = Path(os.environ["CARGO_TARGET_DIR"], "doc", project.name, "fn.scale.html").read_text()
    text = html.unescape(re.sub(r"<[^>]*>", "", page))
    for part in [
        "out: &mut [u8; H, W]",
        "where H * W <= 65_536",
        "src: impl Operand<u8, 2, Pitched>",
    ]:
        expect(f"whether rustdoc shows `{part}`", part in text, True)


def check(project: Path) -> None:
    """`project` is a Cargo package that depends on ndkernel."""
    (project / "src/main.rs").write_text(PROGRAM)
    program = build_and_check_warnings(project)
    check_dbg(program, project)
    check_breakpoints(program, project)
    check_rustdoc(project)
