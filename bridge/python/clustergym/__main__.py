"""The `clustergym` command."""

import os
import sys

from clustergym import _command
from clustergym._errors import JavaError


def main() -> None:
    try:
        command = _command.line(*sys.argv[1:])
    except JavaError as error:
        sys.exit(f"error: {error}")
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
