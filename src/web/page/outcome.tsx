import type { ComponentChild } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Fragment, Result } from '../protocol.js';
import { Notes, Tabs } from './controls.js';
import { Command, Downloads } from './downloads.js';
import { Rows } from './rows.js';

export type OutcomeKind = 'synth' | 'evaluate' | 'sample' | 'impute';

/** What a job made: the verdict, the files, and a closer look. */
export function OutcomeView({ kind, result }: { kind: OutcomeKind; result: Result<OutcomeKind> }) {
  const { verdict, previews } = result.output;
  const tabs: Record<string, ComponentChild> = {
    'Side by side': verdict && (
      <>
        <p class="help">
          The share of rows with each value. “No worse than chance” means that two sets of real rows would differ as
          much.
        </p>
        <ReportPart fragment={verdict.plots} />
      </>
    ),
    Rows: previews.length > 0 && <Rows previews={previews} />,
    Details: (verdict || result.notes.length > 0) && (
      <>
        {verdict && <ReportPart fragment={verdict.aspects} />}
        <Notes notes={[...new Set([...result.notes, ...(verdict?.notes ?? [])])]} />
      </>
    ),
    Command: <Command result={result} />,
  };
  const titles = Object.keys(tabs).filter((title) => tabs[title]);
  const [chosen, choose] = useState(titles[0]);
  return (
    <div class="stack loose">
      {verdict && <ReportPart fragment={verdict.answers} onLink={() => choose(titles[0])} />}
      <Downloads kind={kind} result={result} />
      <Tabs label="A closer look" value={chosen} options={titles.map((title) => [title, title])} onChange={choose}>
        {tabs[chosen]}
      </Tabs>
    </div>
  );
}

/** A part of the report, in the report's own style. A link in it leads to a column's plot, which `onLink` uncovers. */
function ReportPart({ fragment, onLink }: { fragment: Fragment; onLink?: () => void }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    element.innerHTML = fragment.markup;
    for (const styled of element.querySelectorAll<HTMLElement>('[data-style]'))
      styled.style.cssText = styled.dataset.style ?? '';
    element.onclick = (event) => {
      const link = (event.target as Element).closest('a');
      if (!link) return;
      // The address's fragment says which screen is shown.
      event.preventDefault();
      onLink?.();
      requestAnimationFrame(() => document.getElementById(link.hash.slice(1))?.scrollIntoView({ block: 'center' }));
    };
  }, [fragment]);
  return <div class="report" ref={holder} />;
}
