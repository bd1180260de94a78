"""Text and TOML to expression trees, proofs and problems."""

from proofcheck.language.limits import make_room_for_limits

make_room_for_limits()
