"""`mkfan` and `python -m mkfan`, which become the program."""
import os
import sys

from mkfan._binary import binary, environment


def main() -> None:
    os.execve(binary(), ["mkfan", *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
