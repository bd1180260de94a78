"""Check proofs about retraining, and derive what retraining does. Each command is a function here."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow `proofcheck --help`
if TYPE_CHECKING:
    from proofcheck.commands.derive import derive
    from proofcheck.commands.examples import examples
    from proofcheck.commands.report import report
    from proofcheck.commands.search import search
    from proofcheck.commands.simulate import simulate
    from proofcheck.commands.tighten import tighten
    from proofcheck.commands.verify import verify
    from proofcheck.language.errors import EngineError, InputError
    from proofcheck.language.files import Source

__all__ = [
    "EngineError",
    "InputError",
    "Source",
    "derive",
    "examples",
    "report",
    "search",
    "simulate",
    "tighten",
    "verify",
]
__version__ = "0.1.0"
_HOMES = {"EngineError": "language.errors", "InputError": "language.errors", "Source": "language.files"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import a command when it is first used, so that no command pays for another's libraries."""
        if name not in __all__:
            raise AttributeError(f"module 'proofcheck' has no attribute {name!r}")
        return getattr(import_module(f"proofcheck.{_HOMES.get(name, f'commands.{name}')}"), name)

    def __dir__() -> list[str]:
        return __all__
