"""The files that are installed beside the code, and what the program needs of its environment."""
import os
import shutil
import sysconfig
from pathlib import Path

from mkfan._errors import Error, InputError

PACKAGE = Path(__file__).parent

# A wheel's libcurl is Debian's, and by itself looks only at the first.
CA_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora, Red Hat and Amazon Linux
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",
)


def binary() -> Path:
    """The `mkfan` program: the one that `MKFAN_BINARY` names, or else the package's own."""
    path = Path(os.environ.get("MKFAN_BINARY") or PACKAGE / "bin/mkfan")
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise Error(f"there is no program at {path}; install the package with pip, or name one in MKFAN_BINARY")
    return path


def environment() -> dict[str, str]:
    variables = dict(os.environ)
    bundle = next((path for path in CA_BUNDLES if os.path.exists(path)), CA_BUNDLES[0])
    if bundle != CA_BUNDLES[0] and not variables.get("SSL_CERT_FILE"):
        variables["SSL_CERT_FILE"] = bundle
    if not os.path.exists("/proc/self/exe"):  # As in a chroot. The loader would not find the bundled libraries.
        variables["LD_ORIGIN_PATH"] = str(binary().parent)
    # pip puts `duckdb` there, and a notebook's kernel seldom has its own environment on the PATH.
    variables["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    return variables


def copy_examples(*names: str, to: str | os.PathLike[str] = ".") -> None:
    """Copies the named example machines and tables, or all of them, into a folder. It overwrites nothing."""
    examples = {path.name: path for path in sorted((PACKAGE / "examples").iterdir())}
    for name in names:
        if name not in examples:
            raise InputError(f"there is no example {name!r}; there are {', '.join(examples)}")
    os.makedirs(to, exist_ok=True)
    for name in names or examples:
        source, target = examples[name], Path(to, name)
        if not os.path.lexists(target):
            (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
