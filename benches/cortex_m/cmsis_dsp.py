"""Fetches Arm's CMSIS-DSP source, and builds cmsis/peers.c against it."""

import shutil
import subprocess
import sys
from pathlib import Path

VERSION = "1.10.3"
PEERS = Path(__file__).resolve().parent / "cmsis"
C_HEADERS = Path("/usr/include/newlib")


def source(scratch: Path) -> Path:
    folder = scratch / f"cmsisdsp-{VERSION}"
    if not folder.exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        download += ["--no-binary=cmsisdsp", f"--dest={scratch}", f"cmsisdsp=={VERSION}"]
        subprocess.run(download, check=True)
        shutil.unpack_archive(f"{folder}.tar.gz", scratch, filter="data")
    return folder


def build(cpu: str, scratch: Path) -> Path:
    """The object file. It is always fully optimised, as a library would be."""
    if not (shutil.which("clang-19") and C_HEADERS.exists()):
        sys.exit(
            "error: CMSIS-DSP needs a C compiler: run `apt-get install clang-19 libnewlib-dev`"
        )
    root, output = source(scratch), scratch / f"cmsis-{cpu}.o"
    folders = [PEERS, C_HEADERS, root / "Include", root / "PrivateInclude", root / "Source"]
    command = ["clang-19", "--target=arm-none-eabihf", f"-mcpu={cpu}", "-O3", "-ffast-math"]
    command += ["-DARM_MATH_LOOPUNROLL", "-ffunction-sections", "-fdata-sections"]
    command += [f"-I{folder}" for folder in folders]
    subprocess.run([*command, "-c", PEERS / "peers.c", "-o", output], check=True)
    return output
