// Reloads the page if one of its scripts or its style sheet fails to download. This is a classic
// script, so that it runs even when the modules do not.

{
  const RETRY_MS = 3000;
  let isRetrying = false;

  /** A reload while the server is away would replace the page with the browser's own error. */
  const retry = async () => {
    const message = document.getElementById("message");
    if (message) message.textContent = "Part of the game did not download. Trying again…";
    await new Promise((done) => setTimeout(done, RETRY_MS));
    const answer = await fetch(location.pathname, { cache: "no-store" }).catch(() => null);
    if (answer?.ok) location.reload();
    else retry();
  };

  addEventListener(
    "error",
    ({ target }) => {
      if (isRetrying || !(target instanceof Element && target.matches("script, [rel=stylesheet]"))) return;
      isRetrying = true;
      if (document.readyState === "loading") addEventListener("DOMContentLoaded", retry);
      else retry();
    },
    true,
  );
}
