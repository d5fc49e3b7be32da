"""Installs helm and kustomize from conda-forge into a folder; for the tests, also kubectl and an
OCI registry.

    python scripts/install_tools.py FOLDER run|dev
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rattler import VirtualPackage, install, solve

PACKAGES = ["kubernetes-helm=4.2.0", "kustomize=5.8.1"]
TEST_PACKAGES = ["kubernetes-client=1.34"]
REGISTRY = "docker-registry"


async def install_packages(specs: list[str], folder: Path) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, folder, show_progress=False)


def unpack_registry(folder: Path) -> None:
    """conda-forge has no registry. Debian's package is unpacked privately, which needs no root."""
    if shutil.which("apt-get") is None:
        print(f"No apt-get: the OCI tests are skipped unless `{REGISTRY}` is on PATH.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists", "partial").mkdir(parents=True)
        private = (f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}")
        options = [f"-o{option}" for option in (*private, "APT::Sandbox::User=root")]
        # An unrelated source may fail to update; the download says whether that mattered.
        subprocess.run(["apt-get", "-qq", *options, "update"], capture_output=True, check=False)
        subprocess.run(["apt-get", "-qq", *options, "download", REGISTRY], cwd=scratch, check=True)
        package = next(Path(scratch).glob("*.deb"))
        subprocess.run(["dpkg", "--extract", package, scratch], check=True)
        shutil.copy(Path(scratch, "usr", "bin", REGISTRY), folder / "bin")


def main() -> None:
    folder, for_tests = Path(sys.argv[1]).absolute(), sys.argv[2] == "dev"
    asyncio.run(install_packages(PACKAGES + TEST_PACKAGES * for_tests, folder))
    search_path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if for_tests and shutil.which(REGISTRY, path=search_path) is None:
        unpack_registry(folder)


if __name__ == "__main__":
    main()
