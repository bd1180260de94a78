// Paper cannot be unfolded, so the derivations are opened for printing.

addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")].filter((fold) => !fold.closest(".panel"));
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});
