"""What agents run: `python -I -S hook.py AGENT [DATA_HOME]`, or `hardwon-hook AGENT`.

Their settings name this file, so its place and arguments never change. Python compiles a script at every run and keeps
the bytecode of a module, so the work is in `hook_client`. With -I -S, that is found by its folder alone.
"""

import sys


def main() -> None:
    sys.path.insert(0, __file__.removesuffix("hook.py"))
    client = __import__("hook_client")
    del sys.path[0]
    client.main()


if __name__ == "__main__":
    main()
