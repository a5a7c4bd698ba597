// What is folded away on the screen is printed too.

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open], .on-request)");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), {
    once: true,
  });
});
