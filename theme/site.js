// What the site needs for a phone and a keyboard: a skip link, figures that enlarge, and boxes that show that they scroll.
(() => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const main = document.querySelector("main");

  const skip = make("a", { className: "skip-link", href: `#${main.id}`, textContent: "Skip to the text" });
  skip.addEventListener("click", (event) => {
    event.preventDefault(); // the address may hold the explorer's room
    main.tabIndex = -1;
    main.focus();
  });
  document.body.prepend(skip);

  // With no icon named, a browser asks for /favicon.ico and logs an error.
  document.head.append(make("link", { rel: "icon", href: "data:," }));

  // The list of pages is longer than a window, so bring this page's entry into view.
  const sidebar = document.querySelector("#quarto-sidebar");
  const entry = sidebar?.querySelector(".sidebar-link.active")?.getBoundingClientRect();
  if (entry?.bottom > innerHeight) sidebar.scrollTop += entry.top - innerHeight / 2;

  const enlarged = make("dialog", { className: "enlarged", ariaLabel: "Enlarged figure" });
  enlarged.addEventListener("click", () => enlarged.close());
  document.body.append(enlarged);
  for (const image of main.querySelectorAll("img:not(a img)")) {
    const button = make("button", { type: "button", className: "enlarge", title: "Enlarge", ariaHasPopup: "dialog" });
    image.replaceWith(button);
    button.append(image);
  }
  // One listener serves the copies too, which Quarto makes for its previews of a cross-reference.
  main.addEventListener("click", ({ target }) => {
    const image = target.closest(".enlarge")?.querySelector("img");
    if (!image) return;
    const close = make("button", { type: "button", textContent: "Close" });
    enlarged.replaceChildren(close, make("img", { src: image.src, alt: image.alt }));
    enlarged.showModal();
  });

  // A preview that Tab has entered would otherwise stay over the text for good.
  main.addEventListener("focusout", ({ target, relatedTarget }) => {
    const preview = target.closest("[data-tippy-root]");
    if (preview && !preview.contains(relatedTarget) && !enlarged.open) preview._tippy.hide();
  });

  // In code, a line never breaks inside a flag such as -p, and may break after any slash of a long path.
  function withBreaks(word) {
    if (/^\[?-/.test(word)) return make("span", { className: "flag", textContent: word });
    if (word.length < 25) return word;
    return word.split(/(?<=\/)\b/).flatMap((part) => [make("wbr"), part]).slice(1);
  }
  for (const code of main.querySelectorAll(":not(pre) > code:not(:has(*))")) {
    code.replaceChildren(...code.textContent.split(/( )/).flatMap(withBreaks));
  }

  const markEnd = (box) => box.classList.toggle("at-end", box.scrollLeft + box.clientWidth > box.scrollWidth - 2);

  // This also fires when a folded block opens, or the phone is turned.
  const sizes = new ResizeObserver((changes) => {
    for (const box of new Set(changes.map(({ target }) => target.closest(".scroll-box")))) {
      const scrolls = box.scrollWidth > box.clientWidth + 1;
      box.previousSibling.hidden = !scrolls;
      box.classList.toggle("scrolls", scrolls);
      box.tabIndex = scrolls ? 0 : -1;
      markEnd(box);
    }
  });
  const wide = 'table:not(.explorer *), pre:not(.sourceCode, .code-with-filename-file *), math[display="block"]';
  for (const content of main.querySelectorAll(wide)) {
    const box = make("div", { className: "scroll-box", role: "group", ariaLabel: "Scrolls sideways" });
    content.replaceWith(make("div", { className: "scroll-cue", textContent: "Scroll for more →", hidden: true }), box);
    box.append(content);
    box.addEventListener("scroll", () => markEnd(box));
    sizes.observe(box);
    sizes.observe(content);
  }
})();
