"""The `graphd` command."""

import gc
import os
import sys


def main() -> int:
    try:
        # The hook is on a budget of milliseconds, so it skips the argument parser.
        if sys.argv[1:] == ["hook"] or sys.argv[1:-1] == ["hook", "--root"]:
            from graphd.frontends.hook import run_hook

            os._exit(run_hook(*sys.argv[3:]))  # nothing is buffered, and tearing the interpreter down takes time too
        from graphd.frontends.cli.main import run

        status = run(sys.argv[1:])
        gc.freeze()  # or Python searches every loaded module for garbage on the way out
        return status
    except KeyboardInterrupt:
        return 130
    except SystemExit:
        if sys.argv[1:2] == ["hook"]:  # an agent takes the status of a usage error, 2, as an order to block
            return 0
        raise


if __name__ == "__main__":
    sys.exit(main())
