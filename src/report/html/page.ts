import { type Content, html, Markup } from './markup.js';
import { STYLE } from './style.js';

export interface Section {
  readonly id: string;
  readonly title: string;
  readonly lead: string;
  readonly body: Content;
}

export interface Page {
  readonly title: string;
  readonly label?: string;
  readonly headline: Content;
  /** What stands above the list of sections. */
  readonly summary: Content;
  readonly sections: readonly Section[];
}

/** One file that needs nothing else. Its policy forbids scripts and requests, whatever a table's text may hold. */
export function page({ title, label, headline, summary, sections }: Page): string {
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title}</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      <header>
        ${label && html`<p class="label" role="note">${label}</p>`}
        <p class="eyebrow">${title}</p>
        <h1>${headline}</h1>
        ${summary}
        <nav>${sections.map((section) => html`<a href="#${section.id}">${section.title}</a>`)}</nav>
      </header>
      <main>${sections.map(
        (section) => html`<section id="${section.id}">
          <h2>${section.title}</h2><p class="lead">${section.lead}</p>${section.body}
        </section>`,
      )}</main>
      <footer>Made with Synthloom. This page holds no real row, rare category or extreme value.</footer>
    </body>
    </html>
  `.source;
}
