#!/usr/bin/env python3
"""Runs clang-tidy on the named C++ files, in parallel, skipping those unchanged since they last passed.

A header is checked through a source file that includes it. The files of a unity build are pasted into one,
so that GoogleTest is parsed once for all of them; including them, as CMake does, would hide them from the
checks that look only at the main file.
"""
import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mkfan" / "tidy"


@functools.cache
def quoted_includes(file: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*"([^"]+)"', file.read_text(encoding="utf-8"), re.MULTILINE)


@functools.cache
def toolchain() -> str:
    version = subprocess.check_output(["clang-tidy", "--version"], text=True).splitlines()[0]
    return version + CONFIG.read_text(encoding="utf-8")


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    unit: Path  # What the compiler is given: the file itself, or the unity file that includes it.

    @functools.cached_property
    def inputs(self) -> list[Path]:
        """The file and every header of the project that it reaches."""
        folders = [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]
        found = [self.path]
        for file in found:
            for name in quoted_includes(file):
                header = next((at / name for at in [file.parent, *folders] if (at / name).is_file()), None)
                if header and header not in found:
                    found.append(header)
        return found

    @functools.cached_property
    def stamp(self) -> Path:
        """Exists once this content has passed, in any checkout."""
        parts = [toolchain(), *self.flags, *(f"{file}\n{file.read_text(encoding='utf-8')}" for file in self.inputs)]
        return PASSED / hashlib.sha256("\0".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def parsing_flags(command: str) -> tuple[str, ...]:
    """The flags that decide how a file is read. Warnings are the compiler's business."""
    words = shlex.split(command.replace(" -isystem ", " -isystem"))
    return tuple(word for word in words if word.startswith(("-D", "-I", "-isystem", "-std")))


def read_sources(build: Path) -> list[Source]:
    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        unit = Path(entry["file"])
        paths = map(Path, quoted_includes(unit)) if unit.parent.name == "Unity" else [unit]
        sources += [Source(path.resolve(), parsing_flags(entry["command"]), unit) for path in paths]
    return [source for source in sources if not source.path.is_relative_to(build)]


def generate_headers(build: Path) -> None:
    """Makes what must exist before any file can be parsed, such as Protobuf's headers, and compiles nothing."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "targets", "all"], text=True)
    targets = re.findall(r"^(cmake_object_order_depends_target_[^:]+):", listing, re.MULTILINE)
    subprocess.run(["ninja", "-C", build, *targets], check=True, stdout=subprocess.DEVNULL)


def select(sources: list[Source], files: list[Path]) -> list[Source]:
    chosen = [source for source in sources if source.path in files]
    for file in files:
        if not any(file in source.inputs for source in chosen):
            reader = next((source for source in sources if file in source.inputs), None)
            if reader:
                chosen.append(reader)
            else:
                print(f"{file.relative_to(ROOT)}: note: not checked, because no target compiles it")
    return chosen


def clang_tidy(file: Path, flags: tuple[str, ...]) -> str:
    """Returns the findings, which are empty when the file passes."""
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", str(file), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stdout or done.stderr or f"{file}: clang-tidy crashed\n"


def clang_tidy_together(batch: list[Source]) -> str:
    lines = [
        (f"{source.path}:{number}", text)
        for source in batch
        for number, text in enumerate(source.path.read_text(encoding="utf-8").split("\n"), 1)
    ]
    with tempfile.TemporaryDirectory() as folder:
        pasted = Path(folder) / "pasted.cpp"
        pasted.write_text("".join(text + "\n" for _, text in lines), encoding="utf-8")
        findings = clang_tidy(pasted, (*batch[0].flags, f"-iquote{batch[0].path.parent}"))
    return re.sub(re.escape(str(pasted)) + r":(\d+)", lambda place: lines[int(place[1]) - 1][0], findings)


def passes(batch: list[Source]) -> bool:
    findings = clang_tidy_together(batch) if len(batch) > 1 else clang_tidy(batch[0].path, batch[0].flags)
    print(findings, end="", flush=True)
    if not findings:
        for source in batch:
            source.stamp.touch()
    return not findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build folder configured for Ninja")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    generate_headers(build)
    PASSED.mkdir(parents=True, exist_ok=True)
    chosen = select(read_sources(build), [file.resolve() for file in arguments.files])
    stale = [source for source in chosen if not source.stamp.exists()]
    print(f"clang-tidy: {len(stale)} to check, {len(chosen) - len(stale)} unchanged", flush=True)

    batches: dict[Path, list[Source]] = {}
    for source in stale:
        batches.setdefault(source.unit, []).append(source)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(passes, sorted(batches.values(), key=len, reverse=True)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
