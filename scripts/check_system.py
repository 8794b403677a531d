"""Says at once, before `make` installs anything, where PyTorch has no wheel. An old Python can run it."""

import platform
import sys

OLDEST, NEWEST = (3, 11), (3, 14)


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split(".")[:2] if part.isdigit())


def obstacle() -> str:
    """Empty if there is none."""
    python, system, machine = platform.python_version(), platform.system(), platform.machine().lower()
    if not OLDEST <= _numbers(python) <= NEWEST:
        return (
            f"HTC Lens needs Python 3.11 to 3.14, and this is {python}. "
            "Install one of those, and name it: make run PYTHON=python3.13"
        )
    if system == "Darwin" and machine != "arm64":
        return (
            "PyTorch has no wheel for a Mac with an Intel processor. "
            "If yours has Apple silicon, this Python is an Intel build: install one for arm64."
        )
    # A Python that was built for an old macOS is told 10.16, whatever the version is.
    mac = platform.mac_ver()[0]
    if system == "Darwin" and _numbers(mac) < (14,) and _numbers(mac) != (10, 16):
        return f"PyTorch needs macOS 14 or newer, and this is {mac}."
    if system == "Linux" and machine not in ("x86_64", "aarch64"):
        return f"PyTorch has wheels for Linux on x86_64 and aarch64, and this is {machine}."
    library, version = platform.libc_ver()
    if system == "Linux" and (library != "glibc" or _numbers(version) < (2, 28)):
        return "PyTorch needs a Linux with glibc 2.28 or newer, as Debian 10 and Ubuntu 20.04 have."
    if system == "Windows":
        return "On Windows, use the commands under 'Installing' in README.md, in place of make."
    return ""


if __name__ == "__main__":
    sys.exit(obstacle() or 0)
