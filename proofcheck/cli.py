"""The command line. Each command passes its options to the function of the same name."""

import argparse
import io
import os
import sys
import time
from collections.abc import Callable, Sequence

import proofcheck

_EXIT_CODES = "exit codes: 0 proved or answered, 1 refuted or violated, 2 bad input, 3 undecided"
_QUIET_SECONDS = 2.0


def _seconds(text: str) -> float:
    if not 0 < float(text) <= 1e6:
        raise argparse.ArgumentTypeError("give a number of seconds above 0 and at most 1000000")
    return float(text)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write NAME=VALUE, as in --set epsilon=1/2")
    return name, value


_seconds.__name__ = "number"  # argparse names the type in its message


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="proofcheck",
        description="Check proofs about retraining, and derive what retraining does. Start with `proofcheck verify`.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action="version", version=proofcheck.__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> Callable[..., object]:
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=_EXIT_CODES, argument_default=argparse.SUPPRESS
        )
        sub.add_argument("--format", choices=("text", "json", "markdown", "latex"), default="text")
        if name != "examples":
            sub.add_argument("--set", type=_setting, action="append", metavar="NAME=VALUE", help="repeatable")
            sub.add_argument("--timeout", type=_seconds, metavar="SECONDS", help="for each question put to a solver")
        return sub.add_argument

    file_help = "a path, or a name from `proofcheck examples`"
    plot_help = "draw to a .png, .svg or .pdf file"

    add = command("verify", "check a proof step by step; with no file, everything about Theorem 3.5")
    add("proof", nargs="?", metavar="PROOF", help=file_help)
    add("--lean", action=argparse.BooleanOptionalAction, help="require Lean and send it the certificates, or skip it")
    add("--export-lean", metavar="FILE", help="keep the Lean source of the certified steps")

    add = command("tighten", "find the smallest value of a scalar for which the last step holds")
    add("proof", metavar="PROOF", help=file_help)
    add("scalar", metavar="SCALAR")

    add = command("derive", "derive what retraining does on a loss and a distribution map")
    add("problem", metavar="PROBLEM", help=file_help)
    add("--accuracy", metavar="DELTA", help="count the rounds needed to come this close")
    add("--plot", metavar="FILE", help=plot_help)

    add = command("search", "find the parameters for which a bound fails")
    add("--bound", metavar="EXPR", help="a Lipschitz constant for G, in gamma, beta, epsilon and eta")
    add("--where", metavar="CONDITION", help="ask only about these parameters")
    add("--method", choices=("minimize", "gradient"))
    add("--drop", choices=("strong-convexity", "smoothness", "sensitivity", "convex-domain"))
    add("--witness", metavar="FILE", help="save the problem file that shows a violation")
    add("--plot", metavar="FILE", help=plot_help)
    add("--axes", nargs=2, metavar=("X", "Y"), help="the two parameters of the map")

    add = command("simulate", "retrain in floating point, on the population or on finite samples")
    add("problem", metavar="PROBLEM", help=file_help)
    add("--rounds", type=int, metavar="N")
    add("--samples", type=int, metavar="N", help="draw this many points each round")
    add("--seed", type=int, metavar="N")
    add("--plot", metavar="FILE", help=plot_help)

    add = command("report", "write a page to explore, on Theorem 3.5 or on your own file")
    add("file", nargs="?", metavar="FILE", help=file_help)
    add("-o", "--output", metavar="PAGE.html", required=True)
    add("--lean", action=argparse.BooleanOptionalAction, help="require Lean and send it the certificates, or skip it")

    add = command("examples", "list the bundled files, or print one to start from")
    add("name", nargs="?", metavar="NAME")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = vars(build_parser().parse_args(arguments))
    try:
        return _run(options.pop("command"), options.pop("format"), options)
    except KeyboardInterrupt:
        _tell("interrupted")
        return 130
    except BrokenPipeError:  # the reader left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except proofcheck.InputError as error:
        _tell(str(error))
        return 2
    except proofcheck.EngineError as error:
        _tell(f"internal error, so nothing is claimed: {error}")
        return 4


def _run(command: str, format: str, options: dict[str, object]) -> int:
    if command not in ("examples", "simulate"):
        from proofcheck.solvers.worker import warm_up

        warm_up()
    if isinstance(settings := options.get("set"), list):
        options["set"] = dict(settings)
    if command != "examples":
        options["progress"] = _progress_reporter()
    result = getattr(proofcheck, command)(**options)
    sys.stdout.write(result.render(format))
    sys.stdout.flush()
    return int(result.exit_code)


def _progress_reporter() -> Callable[[str], None]:
    """Says what is being worked on, but only once the work has proved slow, and then every few seconds."""
    import threading

    latest = [""]

    def watch() -> None:
        told, pause = "", _QUIET_SECONDS
        while True:
            time.sleep(pause)
            pause = min(1.5 * pause, 5 * _QUIET_SECONDS)
            if latest[0] != told:
                _tell(f"{(told := latest[0])} ...")

    def note(message: str) -> None:
        latest[0] = message

    threading.Thread(target=watch, daemon=True).start()
    return note


def _tell(message: str) -> None:
    from proofcheck.render.document import printable

    os.write(2, f"proofcheck: {printable(message)}\n".encode(errors="backslashreplace"))
