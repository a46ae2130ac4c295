// A small app: its pages are routes, and their text comes from river.json.
async function show() {
  const pages = await (await fetch("/river.json")).json();
  const page = pages[location.hash] ?? pages["#/"];
  const links = Object.entries(pages).map(([route, { title }]) => `<a href="${route}">${title}</a>`);
  document.title = page.title;
  document.getElementById("app").innerHTML =
    `<nav>${links.join(" ")}</nav><main><h1>${page.title}</h1><p>${page.text}</p></main>`;
}
addEventListener("hashchange", show);
show();
