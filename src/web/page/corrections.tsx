// The user's corrections to how a table is understood. Each one has the server understand the table again.
import { type Failure, isSameLink } from '../protocol.js';
import type { ColumnCorrection, Corrections, LinkPlace, Requests } from '../requests.js';
import { Fault } from './controls.js';
import { Working } from './progress.js';
import { ReadingControls } from './reading.js';
import { draftOf, startJob, store } from './store.js';

export type InspectKind = 'inspect' | 'inspectOriginal';
export type Corrector = ReturnType<typeof correctorOf>;
type Place = Pick<ColumnCorrection, 'table' | 'name'>;

const NONE: Corrections = { reading: {}, columns: [], keep: [], linksOff: [] };

export function correctorOf(kind: InspectKind) {
  const slot = kind === 'inspect' ? 'real' : 'original';
  const [attempt, result] = [store.attempts[kind], store.results[kind]];
  const [asked, shown] = [attempt?.request ?? NONE, result?.request ?? NONE];
  const [{ rulesOff }, edit] = draftOf(slot, { rulesOff: [] as Requests['synth']['rulesOff'] });
  const isAt = (place: Place) => (other: Place) => other.table === place.table && other.name === place.name;
  const correct = (changes: Partial<Corrections>) => startJob(kind, { ...asked, ...changes });
  return {
    kind,
    /** The table is to be checked against, and not learned from. */
    isForCheck: kind === 'inspectOriginal',
    source: store.sources[slot],
    attempt,
    result,
    asked,
    rulesOff,
    correct,
    undo: () => startJob(kind, shown),
    /** The failure, if it followed a change to this part of the corrections. */
    failureOf: (part: (corrections: Corrections) => unknown) =>
      JSON.stringify(part(asked)) !== JSON.stringify(part(shown)) ? attempt?.failure : undefined,
    columnIn: (corrections: Corrections, place: Place) => corrections.columns.find(isAt(place)),
    correctColumn(place: Place, changes: Partial<ColumnCorrection>) {
      const column = { ...asked.columns.find(isAt(place)), ...place, ...changes };
      const isVoid = [column.kind, column.use, column.dayFirst].every((value) => value === undefined);
      correct({ columns: [...asked.columns.filter((other) => !isAt(place)(other)), ...(isVoid ? [] : [column])] });
    },
    isLinkOn: (link: LinkPlace) => !asked.linksOff.some((off) => isSameLink(off, link)),
    switchLink({ table, columns, parent }: LinkPlace, isOn: boolean) {
      const link = { table, columns, parent };
      correct({
        linksOff: isOn ? asked.linksOff.filter((off) => !isSameLink(off, link)) : [...asked.linksOff, link],
        // A linked column has no controls, so a correction of it could not be taken back.
        columns: asked.columns.filter((column) => column.table !== table || !columns.includes(column.name)),
      });
    },
    isRuleOn: (place: Place) => !rulesOff.some(isAt(place)),
    switchRule: (place: Place, isOn: boolean) =>
      edit({ rulesOff: isOn ? rulesOff.filter((other) => !isAt(place)(other)) : [...rulesOff, place] }),
  };
}

/** A failure to understand the table, with the buttons that answer it. */
export function CorrectionFault({ corrector, failure }: { corrector: Corrector; failure: Failure | undefined }) {
  const dates = failure?.dates;
  const order = (dayFirst: boolean, text: string) =>
    dates && (
      <button type="button" class="button" onClick={() => corrector.correctColumn(dates, { dayFirst })}>
        {text}
      </button>
    );
  return (
    <Fault failure={failure}>
      {(dates || corrector.result) && (
        <>
          {order(true, 'Day first, as in 31/12')}
          {order(false, 'Month first, as in 12/31')}
          {corrector.result && (
            <button type="button" class="button" onClick={corrector.undo}>
              Undo
            </button>
          )}
        </>
      )}
    </Fault>
  );
}

/** The options of reading. Another way of reading may give other columns, so it starts the corrections afresh. */
export function ReadingCorrections({ corrector }: { corrector: Corrector }) {
  const { source, asked, attempt, result } = corrector;
  if (!source) return null;
  return (
    <ReadingControls
      source={source}
      reading={asked.reading}
      tables={result?.output.tables.flatMap(({ name }) => name ?? [])}
      failure={attempt?.failure}
      onChange={(reading) => startJob(corrector.kind, { ...NONE, reading })}
    />
  );
}

/** What stands below a file until it has been understood for the first time. */
export function FirstReading({ corrector }: { corrector: Corrector }) {
  const { attempt, result } = corrector;
  if (!attempt || result) return null;
  if (attempt.status === 'running')
    return <Working text="Reading the file and looking at its columns…" progress={attempt.progress} />;
  return (
    <>
      <CorrectionFault corrector={corrector} failure={attempt.failure} />
      {!attempt.failure?.dates && <ReadingCorrections corrector={corrector} />}
    </>
  );
}
