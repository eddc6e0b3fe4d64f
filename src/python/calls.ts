// The library's calls as the Python package makes them. Each loads only what it needs.
import type { DatabaseModel } from '../api/database-model.js';
import type { Model } from '../api/model.js';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import type { Evaluation } from '../evaluate/result.js';
import { checkOutput, writeAtomically } from '../io/atomic.js';
import { packContainer, unpackContainer } from '../io/model-container.js';
import { readBytes } from '../io/paths.js';
import type { Table } from '../table/table.js';
import { type Listed, releasedValues } from './released.js';
import { pythonMessage, withKeywordsIn } from './spelling.js';
import type { Reply, Request } from './wire.js';

const UNSAVED = 'The model';
const DTYPES = "the frame's dtypes, with which of the released categories they list and in what order";

export const CALLS: Readonly<Record<string, (request: Request) => Promise<Reply>>> = {
  async synth(request) {
    const { synth } = await import('../api/synth.js');
    const { synthetic, model, evaluation, leaks } = await synth(request.table as Table, request.options);
    const { result, parts } = await fitted(model, request);
    const shown = await described(evaluation);
    const leak = leaks && `Share neither the rows nor the model. ${shown.data.verdict.sharing.summary}`;
    return { result: { ...result, evaluation: shown, leak }, parts: { ...parts, synthetic } };
  },

  async fit(request) {
    const { fit } = await import('../api/fit.js');
    return fitted(await fit(request.table, request.options), request);
  },

  async sample({ model, options }) {
    return { parts: { synthetic: await (await open(model)).sample(options) } };
  },

  async impute({ model: bytes, table, details: draws, options }) {
    const model = await open(bytes);
    if ('structure' in model || 'tables' in table)
      throw new InputError('model', 'Only one table can be imputed, by a model that was fitted on that table alone.');
    return { parts: Object.fromEntries((await model.imputeMany(table, draws as number, options)).entries()) };
  },

  async evaluate({ table, synthetic, options }) {
    const { evaluate } = await import('../api/evaluate.js');
    return { result: await described(await evaluate(table, synthetic, options)) };
  },

  async report({ details }) {
    const { renderReport } = await import('../report/html.js');
    return { result: await renderReport(details as Evaluation) };
  },

  async audit({ table, synthetic, options }) {
    const { audit } = await import('../api/audit.js');
    const result = await audit(table, synthetic, options);
    const isRelated = 'subject' in result;
    const found: readonly (object | null)[] = result.findings;
    const fields = isRelated ? ['reason', 'table', 'column'] : ['reason', 'column'];
    const findings = {
      kept: found.map((finding) => finding === null),
      ...Object.fromEntries(fields.map((field) => [field, found.map((finding) => Object(finding)[field])])),
      ...('scores' in result && result.scores),
    };
    // Python takes the rows of one table from its own frame.
    return { result: { findings, dropped: result.dropped }, parts: { kept: isRelated ? result.kept : undefined } };
  },

  async inspect({ table, model, options }) {
    const { inspect, inspectModel } = await import('../api/inspect.js');
    const { formatInspection } = await import('../report/inspection.js');
    const data = model ? inspectModel(await open(model)) : await inspect(table, options);
    return { result: { data, text: pythonMessage(formatInspection(data)) } };
  },

  async save({ model, details }) {
    const { path, pandas } = details as { path: string; pandas?: string };
    await checkOutput(path, []);
    await writeAtomically(path, packContainer({ ...Object(unpackContainer(model, UNSAVED)), pandas }));
    return {};
  },

  async load({ details }) {
    const path = details as string;
    const model = await readBytes(path);
    await open(model, path);
    return { result: Object(unpackContainer(model, path)).pandas, parts: { model } };
  },
};

async function open(bytes: Buffer, name = UNSAVED): Promise<Model | DatabaseModel> {
  return (await import('../api/load-model.js')).unpackModel(bytes, name);
}

async function fitted(model: Model | DatabaseModel, { table, details, options }: Request) {
  const task = options as TaskOptions;
  if ('ledger' in model.contents && model.contents.ledger) {
    model.contents.ledger.takenAsPublic.push(DTYPES);
    task.onNote?.(`Also taken as public: ${DTYPES}.`);
  }
  const bytes = await model.toBytes();
  const { labels, probe } = await releasedValues(model, table, details as Listed, task);
  return { result: { labels }, parts: { model: bytes, probe } };
}

async function described(evaluation: Evaluation) {
  const { formatEvaluation } = await import('../report/terminal.js');
  const data = withKeywordsIn(evaluation);
  return { data, text: formatEvaluation(data) };
}
