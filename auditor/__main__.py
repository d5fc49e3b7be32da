"""The entry point. It imports next to nothing, so that Ctrl-C during start-up is quiet too."""

import sys


def run() -> None:
    try:
        from auditor.cli import main
    except KeyboardInterrupt:
        sys.exit(130)
    main.run()


if __name__ == "__main__":
    run()
