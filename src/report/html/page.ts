import { asFlags } from '../flags.js';
import type { ReportOptions } from '../options.js';
import { type Content, html, Markup, sentence } from './markup.js';
import { STYLE } from './style.js';

export interface Section {
  readonly id: string;
  readonly title: string;
  readonly lead: string;
  readonly body: Content;
}

export interface Page {
  readonly title: string;
  /** It goes above everything else, as does the `label` of the options. */
  readonly warning?: string;
  /** The sizes of the tables. */
  readonly rows?: string;
  /** The answers, which stand above the run's details and the list of sections. */
  readonly summary: Content;
  readonly sections: readonly Section[];
}

/** One file that needs nothing else. Its policy forbids scripts and requests, whatever a table's text may hold. */
export function page({ title, warning, rows, summary, sections }: Page, options: ReportOptions): string {
  const subject = fileName(options.files?.synthetic) ?? fileName(options.files?.real);
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${title}${subject && `: ${subject}`}</title>
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      <header>
        ${[options.label, warning].map((label) => label && html`<p class="label" role="note">${label}</p>`)}
        <h1>${title}${subject && html` <bdi>${subject}</bdi>`}</h1>
        ${summary}${runDetails(options, rows)}
        <nav aria-label="Sections">${sections.map((section) => html`<a href="#${section.id}">${section.title}</a>`)}</nav>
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

export function noteList(notes: readonly string[]): Markup | false {
  return notes.length > 0 && html`<h3>Notes</h3><ul>${notes.map((note) => html`<li>${sentence(note)}</li>`)}</ul>`;
}

function runDetails({ files = {}, model, settings, date }: ReportOptions, rows: string | undefined): Markup {
  const flags = settings && asFlags(settings).map((flag) => html`<code>${flag}</code> `);
  const details: Record<string, Content> = {
    'Real table': fileName(files.real),
    'Synthetic table': fileName(files.synthetic),
    Holdout: fileName(files.holdout),
    Model: model,
    Settings: flags?.length === 0 ? 'The defaults' : flags,
    Date: date?.toISOString().slice(0, 10),
    Size: rows,
  };
  const items = Object.entries(details).map(
    ([term, text]) => text && html`<div><dt>${term}</dt><dd>${text}</dd></div>`,
  );
  return html`<dl class="run">${items}</dl>`;
}

/** A page is passed on, and folders may name the user or the study. */
function fileName(path: string | undefined): string | undefined {
  return path === '-' ? '(a pipe)' : path?.split(/[\\/]/).findLast(Boolean);
}
