/** The part of the library that is used. It ships no types. */
declare module 'saxen' {
  export class Parser {
    on(event: 'openTag', handle: (name: string, attributes: () => Record<string, string | undefined>) => void): this;
    on(event: 'closeTag' | 'text' | 'cdata', handle: (value: string) => void): this;
    write(xml: string): this;
    end(): void;
  }
}
