import { useState } from 'preact/hooks';
import type { Download, Result } from '../protocol.js';
import { Icon, Name } from './controls.js';
import { fileSize } from './words.js';

type OutcomeResult = Result<'synth' | 'evaluate' | 'sample' | 'impute'>;

const EXTRAS: Readonly<Record<Exclude<Download['role'], 'table'>, readonly [title: string, help: string]>> = {
  report: ['Report', 'Every check, on one page'],
  model: ['Model', 'Makes more rows later. Safest kept to yourself'],
  schema: ['Schema', 'How the columns were read'],
};

const UNDER_GUARANTEE: Readonly<Record<string, string>> = {
  report: 'Outside the guarantee: keep it private',
  model: 'Makes more rows, with the same guarantee',
};

export function Downloads({ kind, result }: { kind: string; result: OutcomeResult }) {
  const { downloads, previews, verdict } = result.output;
  const table = downloads.find(({ role }) => role === 'table');
  const link = ({ role }: Download) => `results/${kind}/${role}`;
  return (
    <section class="panel downloads" aria-label="Downloads">
      {table && (
        <div class="file">
          <Icon name="table" />
          <div>
            <b>
              <Name>{table.name}</Name>
            </b>
            <span class="help">
              {fileSize(table.bytes)} · {previews.reduce((rows, { total }) => rows + total, 0).toLocaleString('en')}{' '}
              rows
              {previews.length > 1 && ` in ${previews.length} tables`}
            </span>
          </div>
          <a class={verdict?.leaks ? 'button' : 'button primary'} href={link(table)} download>
            <Icon name="download" /> Download the {previews.length > 1 ? 'tables' : 'table'}
          </a>
        </div>
      )}
      <ul>
        {Object.entries(EXTRAS).map(([role, [title, help]]) => {
          const file = downloads.find((each) => each.role === role);
          return (
            file && (
              <li key={role}>
                <a href={link(file)} download aria-label={`Download the ${role}`}>
                  <Icon name="download" /> {title}
                </a>
                <span class="help">
                  {(isPrivate(result) && UNDER_GUARANTEE[role]) || help}
                  {role === 'report' && (
                    <>
                      {' · '}
                      <a href={`${link(file)}?view`} target="_blank" rel="noreferrer" aria-label="Open the report">
                        Open
                      </a>
                    </>
                  )}
                </span>
              </li>
            )
          );
        })}
      </ul>
    </section>
  );
}

export function Command({ result }: { result: OutcomeResult }) {
  const { command, folders } = result.output;
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(command);
    setCopied(true);
  };
  return (
    <>
      <p>
        {isPrivate(result)
          ? 'This command does the same in a terminal. Its rows will differ, since the noise of differential privacy is new each time.'
          : 'This command gives the same result in a terminal, for a colleague or for your records.'}{' '}
        Run it in the folder that holds your{' '}
        {/ --(public-)?schema schema\.json/.test(command) ? 'files and the schema from above' : 'files'}.
        {folders.length > 0 &&
          ` Files that you dropped together go into a folder there: ${folders.map((name) => `“${name}”`).join(' and ')}.`}
      </p>
      <div class="command">
        <code>{command}</code>
        <button type="button" class="button" onClick={copy} onBlur={() => setCopied(false)} aria-live="polite">
          {copied ? 'Copied' : 'Copy'}
        </button>
      </div>
    </>
  );
}

function isPrivate({ request }: OutcomeResult): boolean {
  return 'epsilon' in request;
}
