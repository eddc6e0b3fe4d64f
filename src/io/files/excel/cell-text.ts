import type { XmlHandler } from './archive.js';

/** Collects the value of a cell or a shared string, which may come in several runs. */
export class CellText implements XmlHandler {
  private content = '';
  private inValue = false;
  /** Japanese text may carry its reading, which is no part of it. */
  private inReading = false;

  open(tag: string): void {
    if (tag === 'v' || tag === 't') this.inValue = !this.inReading;
    else if (tag === 'rPh') this.inReading = true;
    // An inline string replaces a value that is given beside it.
    else if (tag === 'is') this.content = '';
  }

  text(text: string): void {
    if (this.inValue) this.content += text;
  }

  close(tag: string): void {
    this.inValue = false;
    if (tag === 'rPh') this.inReading = false;
  }

  /** The text since the last call, without Excel's escapes or spaces around it. */
  take(): string {
    const { content } = this;
    this.content = '';
    if (!content.includes('_x')) return content.trim();
    return content.replace(/_x([\dA-Fa-f]{4})_/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))).trim();
  }
}
