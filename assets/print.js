// What is printed is the page's #sheet: see charts.css.
document.addEventListener("click", ({ target }) => target.matches(".button.print") && print());
