//! `ndkernel build --for micropython`: a native module, and the same module as C for a firmware's
//! own build. Both call the functions of the C library.

mod module;

use crate::c::{self, RUST_LIBRARY, header};
use crate::kernels::Kernels;
use crate::link::Workshop;
use crate::machine::{Machine, Request};
use crate::output::{File, MARK};
use crate::source::Source;
use crate::{Result, names, rust_build, tools};
use std::path::{Path, PathBuf};
use std::process::Command;

const GET_PYTHON: &str = "install Python 3";

/// One of the architectures that a `.mpy` can be marked with.
struct Architecture {
    name: &'static str,
    compiler: &'static str,
    get_compiler: &'static str,
    flags: &'static str,
}

const X64: Architecture = Architecture {
    name: "x64",
    compiler: "cc",
    get_compiler: "run `apt-get install gcc libc6-dev`",
    flags: "-DMICROPY_FLOAT_IMPL=MICROPY_FLOAT_IMPL_DOUBLE",
};

/// Every firmware with an FPU loads this, and OpenMV's M7 builds refuse `armv7emdp`. There is none
/// for Armv8.1-M, so `native.h` looks at the core when the module is imported.
const ARM: Architecture = Architecture {
    name: "armv7emsp",
    compiler: "arm-none-eabi-gcc",
    get_compiler: "run `apt-get install gcc-arm-none-eabi libnewlib-dev`, or install Arm's GNU toolchain",
    flags: "-DMICROPY_FLOAT_IMPL=MICROPY_FLOAT_IMPL_FLOAT \
            -mthumb -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard",
};

/// The C must call nothing outside the module, and have no address fixed before it is loaded. Its
/// functions share one section, since the linker of MicroPython 1.29 looks for `mpy_init` in the first.
const NATIVE_FLAGS: &str = "-c -std=c99 -Os -DNDEBUG -DNO_QSTR -DMICROPY_ENABLE_DYNRUNTIME \
    -DMP_CONFIGFILE=<config.h> -I. -fpic -fno-common -fno-builtin -fno-stack-protector \
    -U_FORTIFY_SOURCE";

pub fn build(
    source: &Source,
    name: &str,
    mut request: Request,
    opt_level: &str,
    micropython: &Path,
) -> Result<Vec<File>> {
    // `armv7emsp` promises only single precision, and some M7 chips have no more.
    if request.cpu == "cortex-m7" {
        request.features = format!("-fp64,{}", request.features).trim_end_matches(',').into();
    }
    let mut machine = Machine::new(request)?;
    machine.has_std = false;
    let architecture = architecture(&machine)?;
    let kernels = Kernels::compile(source, &machine, None)?;
    let (functions, module_name) = (c::functions(&kernels, name)?, names::in_python(name));
    let text =
        module::text(&module_name, &machine, &functions).map_err(|it| kernels.failure(it))?;
    let text = header::banner(&source.path, &machine) + &text;

    rust_build::require_target(&machine)?;
    let (workshop, micropython) =
        (Workshop::new(&machine)?, require_tools(micropython, architecture)?);
    let job = rust_build::Job {
        code: c::crate_root(&kernels, &functions)?,
        user_file: &source.path,
        machine: &machine,
        opt_level,
        is_position_independent: true,
    };
    rust_build::static_library(job, &workshop.path().join(RUST_LIBRARY))?;
    let mpy = format!("{module_name}.mpy");
    let native = native_module(&workshop, &text, &mpy, architecture, &micropython)?;
    let kernels_object = workshop.private_object(RUST_LIBRARY, &c::symbols(&functions))?;

    // A folder with the module's name beside the `.mpy` would be imported in its place.
    let folder = Path::new("usermod").join(&module_name);
    let (c_file, object) = (format!("mod{module_name}.c"), format!("{module_name}.o"));
    // An object links wherever a port puts it on the command line, which an archive does not.
    let makefile = format!(
        "# {MARK}.\n\
         SRC_USERMOD += $(USERMOD_DIR)/{c_file}\n\
         LDFLAGS_USERMOD += $(USERMOD_DIR)/{object}\n"
    );
    Ok(vec![
        File::new(mpy, native),
        File::new(folder.join(c_file), text),
        File::new(folder.join(object), kernels_object),
        File::new(folder.join("micropython.mk"), makefile),
    ])
}

fn architecture(machine: &Machine) -> Result<&'static Architecture> {
    match ["arch", "os", "abi"].map(|key| machine.value(&format!("target_{key}"))) {
        [arch, os, _] if arch == "x86_64" && os == "linux" => Ok(&X64),
        [_, os, abi] if os == "none" && abi == "eabihf" => Ok(&ARM),
        _ => Err(format!(
            "a MicroPython module is for x86-64 Linux or a Cortex-M with an FPU, not for {}",
            machine.name()
        )),
    }
}

/// Gives the absolute path of MicroPython's source.
fn require_tools(micropython: &Path, architecture: &Architecture) -> Result<PathBuf> {
    let is_source = |folder: &PathBuf| {
        ["py/dynruntime.h", "tools/mpy_ld.py"].iter().all(|file| folder.join(file).is_file())
    };
    let folder = std::path::absolute(micropython).ok().filter(is_source).ok_or_else(|| {
        let fix = "run `git clone https://github.com/micropython/micropython`";
        format!("{} is not MicroPython's source: {fix}", micropython.display())
    })?;
    let Architecture { compiler, get_compiler, .. } = architecture;
    tools::run(Command::new(compiler).arg("--version"), get_compiler)?;
    tools::run(Command::new(compiler).args(["-E", "-xc", "-include", "string.h", "-"]), "")
        .map_err(|_| format!("{compiler} has no C library headers: {get_compiler}"))?;
    tools::run(Command::new("python3").arg("--version"), GET_PYTHON)?;
    tools::run(Command::new("python3").args(["-c", "import elftools"]), GET_PYTHON)
        .map_err(|_| "MicroPython's linker needs pyelftools: run `pip install pyelftools`")?;
    Ok(folder)
}

/// The steps of MicroPython's `py/dynruntime.mk`, and one more that leaves out the Rust which no
/// kernel reaches, since its linker keeps all that it is given.
fn native_module(
    workshop: &Workshop,
    text: &str,
    mpy: &str,
    architecture: &Architecture,
    micropython: &Path,
) -> Result<Vec<u8>> {
    let mpy_ld = |arguments: &[&str]| {
        let mut python = workshop.command("python3");
        python.arg("-B").arg(micropython.join("tools/mpy_ld.py"));
        tools::run(python.args(["--arch", architecture.name]).args(arguments), GET_PYTHON)
    };
    workshop.write("module.c", text)?;
    mpy_ld(&["--preprocess", "-o", "config.h", "module.c"])?;
    let mut compiler = workshop.command(architecture.compiler);
    compiler.args([NATIVE_FLAGS, architecture.flags].iter().flat_map(|it| it.split_whitespace()));
    tools::run(compiler.arg("-I").arg(micropython).arg("module.c"), architecture.get_compiler)?;
    workshop.link(&["module.o", RUST_LIBRARY], &["mpy_init".into()], false, "whole.o")?;
    mpy_ld(&["--qstrs", "config.h", "-o", mpy, "whole.o"]).map_err(|said| {
        let rule = "a `.mpy` can have no `static` that changes, and can call no C function";
        if said.contains("LinkError") { format!("{said}\nnote: {rule}") } else { said }
    })?;
    workshop.read(mpy)
}
