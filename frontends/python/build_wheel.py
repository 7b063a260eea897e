"""Builds a wheel that holds its libraries and their licences, into the folder that is named. `./dev wheel` runs it."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]

# These libraries are compiled into the binary, where auditwheel cannot see them.
HEADERS = ["boost/version.hpp", "CLI/App.hpp", "rapidjson/rapidjson.h", "tl/expected.hpp"]

SOURCES_HEADING = """\
The libraries in mkfan.libs are Debian's, changed only in their names and search paths, and any of them can be
replaced. Each package's licence is in this folder. `apt-get source SOURCE=VERSION` fetches its source.

"""


def run_module(*words: str | Path) -> None:
    # auditwheel looks for patchelf, which is installed beside it.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    # scikit-build-core would call the compiler `g++`, which to ccache is another than CMake's `c++`.
    subprocess.run([sys.executable, "-m", *words], check=True, env={"CXX": "c++", **os.environ, "PATH": path})


def only(folder: Path, pattern: str) -> Path:
    [found] = folder.glob(pattern)
    return found


def packages_with(files: list[str]) -> list[str]:
    """Debian's packages that have files of these names. It fails if one is in none."""
    owners = subprocess.check_output(["dpkg-query", "--search", *(f"*/{name}" for name in files)], text=True)
    return sorted({line.partition(":")[0] for line in owners.splitlines()})


def add_licences(unpacked: Path) -> None:
    # auditwheel's own bill of materials leaves out the libraries that dpkg knows under /lib.
    libraries = [re.sub(r"-[0-9a-f]{8}(?=\.)", "", each.name) for each in (unpacked / "mkfan.libs").iterdir()]
    packages = packages_with(libraries + HEADERS)
    folder = only(unpacked, "*.dist-info") / "licenses/bundled"
    folder.mkdir()
    for package in packages:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / f"{package}.copyright")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")  # Those files refer to them.
    line = "${Package}: ${source:Package}=${source:Version}\n"
    sources = subprocess.check_output(["dpkg-query", "--show", "--showformat", line, *packages], text=True)
    (folder / "SOURCES").write_text(SOURCES_HEADING + sources)


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        # With the preset's flags, and a folder as deep as its own, ccache has all that a release build has compiled.
        run_module("build", "--quiet", "--wheel", "--no-isolation", "--outdir", scratch / "built", SOURCE_DIR,
                   "--config-setting=build-dir=build/wheel", "--config-setting=cmake.args=--preset=release")
        run_module("auditwheel", "repair", "--wheel-dir", scratch / "repaired", only(scratch, "built/*.whl"))
        run_module("wheel", "unpack", "--dest", scratch / "unpacked", only(scratch, "repaired/*.whl"))
        add_licences(only(scratch, "unpacked/*"))
        target.mkdir(parents=True, exist_ok=True)
        for earlier in target.glob("mkfan-*.whl"):
            earlier.unlink()
        run_module("wheel", "pack", "--dest-dir", target, only(scratch, "unpacked/*"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
