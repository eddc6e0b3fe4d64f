// What can be done with a saved model: making more rows, and filling in empty cells.
import type { ModelSummary } from '../protocol.js';
import type { Reading, Requests } from '../requests.js';
import { Fault, Heading, Icon, Radios, Select, Setting, Tabs } from './controls.js';
import { Drop } from './drop.js';
import { OutcomeView } from './outcome.js';
import { Running, Working } from './progress.js';
import { ReadingControls } from './reading.js';
import { NO_SAMPLING, SamplingSettings, samplingRequest } from './sampling.js';
import { draftOf, startJob, store } from './store.js';
import { isCopying } from './upload.js';
import { counted } from './words.js';

const FORMATS = [
  ['csv', 'CSV'],
  ['xlsx', 'Excel'],
  ['parquet', 'Parquet'],
  ['sqlite', 'SQLite'],
] as const;

export function UseModel({ wanted }: { wanted: string | undefined }) {
  const [attempt, model] = [store.attempts.open, store.results.open?.output];
  const kind = wanted === 'impute' && model?.subject === undefined ? 'impute' : 'sample';
  const [job, result] = [store.attempts[kind], store.results[kind]];
  const jobs = [
    ['sample', 'Make more rows'],
    ...(model?.subject === undefined ? [['impute', 'Fill in empty cells'] as const] : []),
  ] as const;
  if (job?.status === 'running') {
    return <Running kind={kind} title={kind === 'sample' ? 'Making the rows' : 'Filling in the cells'} />;
  }
  const shown = location.hash.endsWith('/result') && job?.status === 'done' && result;
  if (shown) {
    const filled = shown.output.previews[0]?.filled;
    return (
      <div class="stack loose">
        <Heading
          title={filled ? `${counted(filled.cells, 'cell was', 'cells were')} filled in` : 'Your rows are ready'}
          back={[`#model/${kind}`, 'Change the options']}
        >
          {filled
            ? 'The other cells are as they were, so this table is still real data: it is as private as the one you gave.'
            : 'They have not been checked here. The report that came with the model says whether its rows may be shared.'}
        </Heading>
        <OutcomeView key={shown.id} kind={kind} result={shown} />
      </div>
    );
  }
  return (
    <div class="stack loose">
      <Heading title="Use a saved model">
        Make more synthetic rows without the real table, or fill in the empty cells of a table.
      </Heading>
      <div class="panel">
        <Setting title="Model" help={model ? describe(model) : 'A file that Synthloom saved, such as model.loom.'}>
          <Drop takesOne slot="model" title="Drop the model" hint="A .loom file" />
          {attempt?.status === 'running' && <Working text="Opening the model…" />}
          <Fault failure={attempt?.failure} />
        </Setting>
      </div>
      {model && (
        <Tabs label="What to do" value={kind} options={jobs} onChange={(each) => location.replace(`#model/${each}`)}>
          {kind === 'sample' ? <Sample model={model} /> : <Impute />}
        </Tabs>
      )}
    </div>
  );
}

function describe({ size, subject, tables, columns, epsilon }: ModelSummary): string {
  const learned =
    subject === undefined
      ? `${counted(size, 'row')} and ${counted(columns.length, 'column')}`
      : `${counted(size, 'person', 'people')} in ${counted(tables, 'table')}`;
  return epsilon === undefined
    ? `It learned from ${learned}.`
    : `It learned from about ${learned}, with differential privacy (ε = ${epsilon}).`;
}

function submitting<Kind extends 'sample' | 'impute'>(kind: Kind, request: Requests[Kind]) {
  return (event: Event) => {
    event.preventDefault();
    startJob(kind, request);
    location.hash = `#model/${kind}/result`;
  };
}

function Sample({ model: { columns, size, subject } }: { model: ModelSummary }) {
  const [draft, edit] = draftOf('model', { ...NO_SAMPLING, format: 'csv' as Requests['sample']['format'] });
  const { failure } = store.attempts.sample ?? {};
  return (
    <form
      class="stack loose"
      onSubmit={submitting('sample', { ...samplingRequest(draft, columns), format: draft.format })}
    >
      <div class="panel">
        <SamplingSettings {...{ draft, edit, columns, size, subject, failure }} />
        <Setting title="Format">
          <div class="short">
            <Select label="Format" value={draft.format} options={FORMATS} onChange={(format) => edit({ format })} />
          </div>
          <Fault failure={failure?.option !== 'rows' && failure?.option !== 'where' && failure} />
        </Setting>
      </div>
      <p class="buttons last">
        <button type="submit" class="button primary">
          Make the rows <Icon name="next" />
        </button>
      </p>
    </form>
  );
}

function Impute() {
  const [draft, edit] = draftOf('holes', { reading: {} as Reading, bestGuess: false });
  const source = store.sources.holes;
  const { failure } = store.attempts.impute ?? {};
  return (
    <form class="stack loose" onSubmit={submitting('impute', draft)}>
      <div class="panel">
        <Setting title="Table with empty cells" help="Columns that the model does not know are passed through.">
          <Drop takesOne slot="holes" title="Drop the table to fill in" hint="Excel, CSV, Parquet or JSON" />
          <Fault failure={failure} />
          {source && (
            <ReadingControls
              source={source}
              reading={draft.reading}
              failure={failure}
              onChange={(reading) => edit({ reading })}
            />
          )}
        </Setting>
        <Setting title="Fill in with">
          <Radios
            label="Fill in with"
            value={draft.bestGuess}
            options={[
              [false, 'Plausible values', 'They vary as real ones do. Right for statistics.'],
              [true, 'Best guesses', 'Closer to the truth on average, but too alike for statistics.'],
            ]}
            onChange={(bestGuess) => edit({ bestGuess })}
          />
        </Setting>
      </div>
      <p class="buttons last">
        <button type="submit" class="button primary" disabled={!source || isCopying()}>
          Fill in the cells <Icon name="next" />
        </button>
      </p>
    </form>
  );
}
