import { harmless } from '../wording.js';

/** Trusted markup. Anything else that goes into a page is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** A template whose strings are always text, in elements and in quoted attributes alike. */
export function html(strings: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(String.raw({ raw: strings.map((part) => part.replace(/\n\s+/g, '\n')) }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return harmless(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

/** Brackets a flag within a sentence, with two code points that Unicode reserves for a program's own use. */
export function markFlag(flag: string): string {
  return `\uFDD0${flag}\uFDD1`;
}

/** A sentence of a result, with its marked flags set as code. */
export function sentence(text = ''): Markup {
  const parts = text.split(/\uFDD0(--.*?)\uFDD1/);
  return html`${parts.map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}
