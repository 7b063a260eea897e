"""Runs mkfan against llama.cpp and Ollama. What the model said is kept in build/real-model/replies."""
import argparse
import os
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "e2e"))


def main():
    parser = argparse.ArgumentParser(prog="./dev real-model", description=__doc__)
    parser.add_argument("--csv", type=Path, metavar="FILE", help="label this table instead of the example's tickets")
    parser.add_argument("--column", default="text", help="the column of FILE that holds the message (default: text)")
    parser.add_argument("pattern", nargs="*", help="run only the tests whose names have this, as in OllamaV1 or labels")
    args = parser.parse_args()

    import harness
    import test_jobs

    harness.PATIENCE_SECONDS = 6 * 3600  # A long table takes its time on one thread.
    if args.csv:
        if not os.path.isfile(args.csv):
            parser.error(f"{args.csv} is not a file")
        test_jobs.table.update(path=args.csv, column=args.column)
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in args.pattern] or None
    outcome = unittest.TextTestRunner(verbosity=2).run(loader.discover(str(HERE)))
    return 0 if outcome.testsRun and outcome.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
