"""The wheel, in a new environment outside the checkout, and the examples of the docs."""
import re
import subprocess
import sys
import sysconfig
import zipfile

import harness
import pytest

# What every Linux with a recent glibc has.
SYSTEM_LIBRARIES = r"ld-linux|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z|expat)\.so"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-B", harness.SOURCE_DIR / "frontends/python/build_wheel.py", folder], check=True)
    [built] = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def environment(tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run([sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-index", wheel],
                   check=True)
    [packages] = folder.glob("lib/python*/site-packages")
    (packages / "frames.pth").write_text(sysconfig.get_path("purelib"))  # Lends it pandas and Polars.
    return folder


@pytest.fixture
def installed(project, environment):
    del project.env["MKFAN_BINARY"], project.env["PYTHONPATH"]
    project.env["PATH"] = f"{environment / 'bin'}:{project.env['PATH']}"
    return project


def examples_in(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```$", (harness.SOURCE_DIR / page).read_text())


def test_all_have_one_version(installed, wheel):
    version = installed.mkfan("--version").out.split()[1]
    assert wheel.name.startswith(f"mkfan-{version}-py3-none-manylinux_")
    for command in (["mkfan", "--version"], ["python", "-m", "mkfan", "--version"],
                    ["python", "-c", "import mkfan; print('mkfan', mkfan.__version__)"]):
        assert installed.spawn(*command).wait().out == f"mkfan {version}\n"


def test_it_needs_only_the_libraries_that_it_holds(installed, environment):
    [binary] = environment.glob("lib/python*/site-packages/mkfan/bin/mkfan")
    paths = re.findall(r"=> (\S+)", installed.spawn("ldd", binary).wait().out)
    assert any("mkfan.libs/libcurl" in path for path in paths)
    assert [path for path in paths if "mkfan.libs" not in path and not re.search(SYSTEM_LIBRARIES, path)] == []


def test_it_has_the_licences_of_those_libraries(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
    assert {"LICENSE", "NOTICE", "libcurl4.copyright", "liblzma5.copyright", "LGPL-3", "SOURCES"} <= names


def test_the_example_of_the_readme_runs(installed):
    installed.spawn("python", "-c", examples_in("README.md")[0]).wait()
    assert {(run["status"], run["failures"]) for run in installed.mkfan("runs").json} == {("done", 0)}


def test_the_examples_of_the_manual_run_and_have_the_right_types(installed):
    cluster = installed.cluster(workers=1)
    source = "".join(examples_in("docs/python.md"))
    script = installed.write("manual.py", source.replace("nats://queue:4222", cluster.url))
    installed.spawn("python", script).wait()
    installed.spawn("python", "-m", "mypy", "--strict", "--cache-dir=/dev/null", script).wait()


def test_copying_the_examples_overwrites_nothing(installed):
    installed.write("triage.mkl", "mine")
    installed.spawn("python", "-c", "import mkfan; mkfan.copy_examples()").wait()
    assert (installed.dir / "triage.mkl").read_text() == "mine" and list((installed.dir / "leases").iterdir())
