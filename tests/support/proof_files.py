"""Short ways to write and check proofs in tests."""

import json

from proofcheck.language.files import Source
from proofcheck.language.proof import load_proof
from proofcheck.proofs.verify import verify_proof


def proof_text(*claims, vectors="", random="", scalars=None, functions=None, define=None, assume=None):
    """A claim is a text, or a text and the names that it uses. The steps are named s1, s2 and so on."""
    lines = [f"vectors = {json.dumps(vectors.split())}", f"random = {json.dumps(random.split())}"]
    for table, entries in {"scalars": scalars, "define": define, "assume": assume}.items():
        lines += [f"[{table}]", *(f'"{key}" = "{value}"' for key, value in (entries or {}).items())]
    lines += ["[functions]", *(f"{name} = {{ {value} }}" for name, value in (functions or {}).items())]
    for number, claim in enumerate(claims, 1):
        text, *using = (claim,) if isinstance(claim, str) else claim
        lines += ["[[step]]", f'name = "s{number}"', f'claim = "{text}"']
        lines += [] if isinstance(claim, str) else [f"using = {json.dumps(using)}"]
    return "\n".join(lines) + "\n"


def proof_of(*claims, **tables):
    return load_proof(Source("test.toml", proof_text(*claims, **tables)))


def checked(*claims, timeout=20, **tables):
    return verify_proof(proof_of(*claims, **tables), timeout).steps
