"""Installs the peers, and then runs suite.py in a network namespace that has only loopback."""
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENTS = HERE.parents[1] / "build/compare"
UV = "uv==0.14.0"


def install(requirements: Path) -> None:
    target = ENVIRONMENTS / requirements.stem
    installed = target / requirements.name
    if installed.exists() and installed.read_text() == requirements.read_text():
        return
    print(f"compare: installing {requirements.stem} in {target}", file=sys.stderr)
    uv = ENVIRONMENTS / "uv/bin/uv"
    if not uv.exists():
        venv.create(uv.parents[1], with_pip=True)
        subprocess.run([uv.with_name("pip"), "install", "--quiet", UV], check=True)
    venv.create(target, clear=True, symlinks=True)
    # Compiled, as pip leaves it, or the peer would be timed while it compiles its imports.
    subprocess.run([uv, "pip", "install", "--quiet", "--python", target, "--no-deps", "--compile-bytecode",
                    "--requirement", requirements], check=True)
    shutil.copy(requirements, installed)


def main() -> None:
    command = [sys.executable, "-B", "-m", "compare.suite", *sys.argv[1:]]
    if not {"-h", "--help"} & set(sys.argv):
        isolate = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        if subprocess.run([*isolate, "true"]).returncode != 0:
            sys.exit("compare: cannot make a network namespace, which keeps the peers from calling out; "
                     "install iproute2, and allow user namespaces or run as root")
        for requirements in sorted(HERE.glob("requirements/*.txt")):
            install(requirements)
        command = isolate + command
    os.execvpe(command[0], command, {**os.environ, "PYTHONPATH": str(HERE.parent)})


if __name__ == "__main__":
    main()
