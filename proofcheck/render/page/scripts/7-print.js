// Paper cannot be unfolded, so the counterexamples' derivations are opened for printing.

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("#counterexamples details:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});
