#!/usr/bin/env python3
"""Runs kernels from C and from MicroPython, on the host and on QEMU's Cortex-M7.

It installs the `ndkernel` program from a git URL, and then from its packaged crate. In a folder
outside the checkout it follows docs/c-and-micropython.md, and then tries awkward kernels, wrong
arguments and wrong command lines.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from shlex import quote

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FIRMWARE = ROOT / "examples/firmware"
PAGE = (ROOT / "docs/c-and-micropython.md").read_text()
TOOLS = {
    "arm-none-eabi-gcc": "gcc-arm-none-eabi libnewlib-dev",
    "c++": "g++",
    "make": "make",
    "qemu-system-arm": "qemu-system-arm",
}
STRICT = "-Wall -Wextra -Wpedantic -Wconversion -Wcast-qual -Werror -trigraphs"
TIME_LIMIT_SECONDS = 900
QEMU = "qemu-system-arm -nographic -semihosting"
ON_M7 = f"{QEMU} -machine mps2-an500 -kernel"
ON_M55 = f"{QEMU} -machine mps3-an547 -kernel"
MODULE = "--for micropython --micropython micropython"
ALL_RIGHT = "all is right"


def attempt(script: str) -> subprocess.CompletedProcess[str]:
    """Runs commands as a user would type them, but with a sysroot where rustup has added none."""

    def with_sysroot(build: re.Match[str]) -> str:
        runner = [sys.executable, str(FIRMWARE / "cortex_m.py"), f"--core={build[1]}", "sysroot"]
        return f"{build[0]} --sysroot {quote(subprocess.check_output(runner, text=True).strip())}"

    script = re.sub(r"ndkernel build .*--cpu cortex-(m\d+)", with_sysroot, script)
    command = ["timeout", str(TIME_LIMIT_SECONDS), "sh", "-ec", script]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def shell(script: str) -> str:
    done = attempt(script)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}error: this failed:\n{script}")
    return done.stdout.strip()


def prints(script: str, expected: str) -> None:
    if not (printed := shell(script)).endswith(expected):
        sys.exit(f"{printed}\nerror: this did not print {expected!r}:\n{script}")


def fails(script: str, cause: str) -> None:
    done = attempt(script)
    if done.returncode != 1 or cause not in done.stdout + done.stderr:
        sys.exit(f"{done.stdout}{done.stderr}error: this did not fail with {cause!r}:\n{script}")


def sample(containing: str) -> str:
    """The page's one code block that has this text."""
    blocks: list[str] = re.findall(r"^```\w+\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    (block,) = (block for block in blocks if containing in block)
    return block


def follow(containing: str) -> None:
    """The source of MicroPython is in place already, so it is not cloned."""
    (promised,) = re.findall(r"It prints `(.*?)`", PAGE)
    prints(re.sub(r"git clone .*", "", sample(containing)), promised)


def install() -> None:
    """The second build shares all that the first compiled, but for the program's own crate."""
    url = shell(f"{quote(sys.executable)} {quote(str(ROOT))}/tests/new_user/snapshot.py repository")
    cargo = f"CARGO_TARGET_DIR={quote(str(Path('cargo').resolve()))} cargo"
    shell(f"{cargo} install --debug --locked --root . --git {url} ndkernel-cli")
    shell(f"cd repository && {cargo} package --no-verify -p ndkernel-compiler -p ndkernel-cli")
    shell("tar xf cargo/package/ndkernel-cli-*.crate && mv ndkernel-cli-* packaged")
    patch = quote(f"patch.crates-io.ndkernel-compiler.git = '{url}'")
    shell(f"cd packaged && {cargo} build --config {patch}")
    shell("mv cargo/debug/ndkernel bin/packaged && rm -rf cargo packaged repository")


def c_on_the_host() -> None:
    follow("cc -Ihost")
    shell("ndkernel build awkward.rs --for c -o host")
    libraries = "-x none host/libawkward.a host/libkernels.a -lm -o checks && ./checks"
    for compiler in ("cc -std=c99", "c++ -x c++"):
        prints(f"{compiler} {STRICT} -Ihost checks.c {libraries}", ALL_RIGHT)


def c_on_the_m7() -> None:
    follow("-o bright.elf")
    if "fmt" in shell("arm-none-eabi-nm bright.elf"):
        sys.exit("error: firmware that asks for no message has code for text")
    shell("ndkernel build awkward.rs --for c --cpu cortex-m7 -o m7")
    link_and_run = sample("-o bright.elf").split("\n", 1)[1]
    prints(link_and_run.replace(" main.c ", " checks.c m7/libawkward.a "), ALL_RIGHT)
    exported = shell("arm-none-eabi-nm --extern-only --just-symbols m7/libkernels.a").split()
    if sorted(exported) != ["kernels_threshold", "kernels_threshold_with_message"]:
        sys.exit(f"error: the library has other symbols than its kernels: {exported}")


def c_example() -> None:
    example = f"{quote(sys.executable)} {quote(str(FIRMWARE))}/run.py --example c --core m3 m7 m55"
    shell(f'NDKERNEL_PROGRAM="$(command -v ndkernel)" {example}')


def build_standins(architecture: str, axes: int) -> None:
    folder = shutil.copytree(HERE / "standins", f"standins-{architecture}")
    shell(f"make -C {folder} ARCH={architecture} AXES={axes} MPY_DIR=../micropython")
    shutil.copy(f"{folder}/standins.mpy", ".")


def micropython_on_the_host() -> None:
    follow("micropython main.py")
    shell(f"ndkernel build awkward.rs {MODULE}")
    # ulab has room for 2 axes unless it is configured, and OpenMV's for 4.
    build_standins("x64", axes=2)
    prints("""micropython -c 'import checks; checks.check("awkward")'""", ALL_RIGHT)


def micropython_on_the_m7() -> None:
    shell(f"ndkernel build awkward.rs {MODULE} --cpu cortex-m7 -o arm")
    # One firmware serves throughout, so it has this module built in, beside the renamed `.mpy`.
    os.environ["USER_C_MODULES"] = str(Path("arm/usermod").resolve())
    follow("qemu/mps2.elf")
    build_standins("armv7emsp", axes=4)
    shutil.copy("arm/awkward.mpy", "loaded.mpy")
    for module in ("loaded", "awkward"):
        Path("main.py").write_text(f"import checks\nchecks.check({module!r})\n")
        prints(f"{ON_M7} qemu/mps2.elf", ALL_RIGHT)


def helium_in_a_module() -> None:
    shell(f"ndkernel build kernels.rs {MODULE} --cpu cortex-m55")
    shell(sample("qemu/mps2.elf").splitlines()[1] + ' "$PWD/qemu/mps3.elf"')
    Path("main.py").write_text(sample("# main.py"))
    prints(f"{ON_M55} qemu/mps3.elf", "3 bright pixels")
    fails(f"{ON_M7} qemu/mps2.elf", "ImportError: this core has no Helium")


def explain() -> None:
    plan = shell(sample("ndkernel explain"))
    cycles = re.search(r"scratch: none\ncycles: about (\S+) .* H = 120, W = 160\n", plan)
    # It takes a load, a comparison, a store and a count for each four pixels.
    if "back end: dsp" not in plan or not cycles or not 0.5 < float(cycles[1]) < 2:
        sys.exit(f"{plan}\nerror: that is not the plan of a packed loop")
    fails("ndkernel explain kernels.rs --cpu cortex-m7 --size Q=1", "no kernel has a size")


def files_as_people_save_them() -> None:
    text = "\ufeff#!/usr/bin/env rust-script\n" + Path("kernels.rs").read_text()
    Path("3 ker*nels.rs").write_text(text, newline="\r\n")
    shell("packaged build '3 ker*nels.rs' --for c -o saved")
    header = Path("saved/_3_ker_nels.h").read_text().replace("_3_ker_nels", "kernels")
    if header.replace("3 ker*nels", "kernels") != Path("host/kernels.h").read_text():
        sys.exit("error: a byte order mark, CRLF or a file's name changed the header")


def mistakes() -> None:
    kernel = "ndkernel::ndkernel! {\n%s fn f(a: &[u8; N]) -> u8 { %s }\n}\n"
    uses_gain = kernel % ("extern const GAIN: u8; pub", "max(a) & GAIN")
    for text, cause in [
        (kernel % ("pub", "a[0] + 1"), "--> bad.rs:2:"),
        (kernel % ("", "max(a)"), "no kernel is `pub`"),
        (kernel % ("use crate::gone; pub", "max(a)"), "cannot find the module `gone`"),
        (kernel % ("pub", "dbg!(a[0])"), "`dbg!` needs `std`"),
        (uses_gain + "const GAIN: u8 = true;", "bad.rs:4:18: error[E0308]"),
        ("fn main() {}", "has no kernel"),
        ("fn main() {", "has no partner"),
        ("(" * 100_000 + ")" * 100_000, "nested more than 128 deep"),
        (" " * (9 << 20), "larger than the limit"),
    ]:
        Path("bad.rs").write_text(text)
        fails("ndkernel build bad.rs --for c -o untouched --cpu cortex-m7", cause)
    build = "ndkernel build kernels.rs -o untouched"
    fails(f"{build} --for micropython --micropython host", "not MicroPython's source")
    fails(f"{build} --for c --target riscv32e-unknown-none-elf", "run `rustup target add riscv32e")
    fails(f"{build} --for c --features=-fp46", "`-fp46` is not")
    fails(f"PATH=$PWD/bin {build} --for c", "cannot find rustc: install Rust")
    if Path("untouched").exists():
        sys.exit("error: a failed build wrote something")
    shell("mkdir own && echo '/* By hand. */' > own/kernels.h")
    fails("ndkernel build kernels.rs --for c -o own", "ndkernel did not write it")
    prints("ls own | tr '\\n' ' '; cat own/*", "kernels.h /* By hand. */")


STEPS: list[Callable[[], None]] = [
    explain,
    c_on_the_host,
    c_on_the_m7,
    c_example,
    micropython_on_the_host,
    micropython_on_the_m7,
    helium_in_a_module,
    files_as_people_save_them,
    mistakes,
]


def prepare(micropython: Path, program: Path | None) -> None:
    """Fills the current folder as the page's reader would have."""
    Path("micropython").symlink_to(micropython / "source")
    Path("bin").mkdir()
    Path("bin/micropython").symlink_to(micropython / "host/bin/micropython")
    for name in ("ndkernel", "packaged") if program else ():
        Path("bin", name).symlink_to(str(program))
    samples = {"kernels.rs": "pub fn threshold", "main.c": "/* main.c */", "main.py": "# main.py"}
    for name, containing in samples.items():
        Path(name).write_text(sample(containing))
    for name in ("awkward.rs", "digits.txt", "checks.c", "checks.py"):
        shutil.copy(HERE / name, name)
    os.environ |= {"PATH": f"{Path.cwd()}/bin:{os.environ['PATH']}", "NDKERNEL": str(ROOT)}


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("micropython", type=absolute, help="the folder that ./install has filled")
    parser.add_argument(
        "--program", type=absolute, help="an `ndkernel` to test, in place of installing"
    )
    options = parser.parse_args()
    for program, packages in TOOLS.items():
        if not shutil.which(program):
            sys.exit(f"error: {program} is not on PATH: run `apt-get install {packages}`")
    if not (options.micropython / "source").is_dir():
        sys.exit(f"error: there is no MicroPython: run `{HERE}/install {options.micropython}`")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        prepare(options.micropython, options.program)
        for step in STEPS if options.program else [install, *STEPS]:
            start = time.monotonic()
            step()
            print(f"ok {step.__name__} ({time.monotonic() - start:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
