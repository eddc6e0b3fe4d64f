import { useState } from 'preact/hooks';
import { nameOf } from '../../report/wording.js';
import type { LinkView, TableView, Understanding } from '../protocol.js';
import { ColumnList } from './columns.js';
import { Icon, Name, Notes, Select, Setting, Switch, Tabs } from './controls.js';
import { CorrectionFault, type Corrector, ReadingCorrections } from './corrections.js';
import { counted, ROLES } from './words.js';

/** How a table or several were understood, with the controls that correct it. */
export function UnderstandingView({ corrector }: { corrector: Corrector }) {
  const [chosen, choose] = useState<string>();
  if (!corrector.result) return null;
  const { output, notes } = corrector.result;
  const table = output.tables.find(({ name }) => name === chosen) ?? output.tables[0];
  const view = <OneTable key={table.name} table={table} corrector={corrector} />;
  return (
    <div class="stack loose">
      <Notes notes={notes} />
      <div class="panel">
        <People understanding={output} corrector={corrector} />
        {output.links && <Links links={output.links} corrector={corrector} />}
      </div>
      <div class="section">
        <h2>{output.subject === undefined ? 'Columns' : 'Tables and their columns'}</h2>
        <p class="help">
          {!corrector.isForCheck && (
            <>
              <b>Protect</b> withholds what is rare.{' '}
            </>
          )}
          <b>Public</b> lets rare values through, and is only for columns that name things and not people, such as
          products.
        </p>
      </div>
      {output.subject === undefined ? (
        view
      ) : (
        <Tabs
          label="Tables"
          value={table.name}
          options={output.tables.map(({ name }) => [name, nameOf(name ?? '')])}
          onChange={choose}
        >
          {view}
        </Tabs>
      )}
      <CorrectionFault corrector={corrector} failure={corrector.failureOf(({ reading }) => reading)} />
      <ReadingCorrections corrector={corrector} />
    </div>
  );
}

function People({ understanding, corrector }: { understanding: Understanding; corrector: Corrector }) {
  const { tables, subject, people } = understanding;
  const options: [string | null, string][] =
    subject === undefined
      ? [
          [null, 'Each row is a person'],
          ...tables[0].columns.map(({ name }): [string, string] => [name, `One person for each ${nameOf(name)}`]),
        ]
      : tables.map(({ name = '' }) => [name, `The rows of ${nameOf(name)}`]);
  return (
    <Setting
      title="Who the people are"
      help="A value that under five people share counts as rare, so it matters who is one person."
    >
      <div class="beside">
        <p>{people}</p>
        <Select
          label="Who the people are"
          value={corrector.asked.people}
          options={[[undefined, 'Found automatically'], ...options]}
          onChange={(value) => corrector.correct({ people: value })}
        />
      </div>
      <CorrectionFault corrector={corrector} failure={corrector.failureOf((each) => each.people)} />
    </Setting>
  );
}

function Links({ links, corrector }: { links: readonly LinkView[]; corrector: Corrector }) {
  return (
    <Setting
      title="Links"
      help="Every synthetic row must point to a row that exists. Switch off a link only if it is a coincidence, since links also tell whose rows are whose."
    >
      {links.length === 0 ? (
        <p class="help">No link between the tables was found.</p>
      ) : (
        <ul class="links">
          {links.map((link, place) => (
            <li key={place}>
              {link.isDeclared ? (
                <LinkWords link={link} />
              ) : (
                <Switch isOn={corrector.isLinkOn(link)} onChange={(isOn) => corrector.switchLink(link, isOn)}>
                  <LinkWords link={link} />
                </Switch>
              )}
            </li>
          ))}
        </ul>
      )}
      <CorrectionFault corrector={corrector} failure={corrector.failureOf((each) => each.linksOff)} />
    </Setting>
  );
}

function LinkWords({ link: { table, columns, parent, isDeclared } }: { link: LinkView }) {
  return (
    <>
      <Name>{table}</Name> <Icon name="next" />
      <span class="unseen">links to</span> <Name>{parent}</Name>{' '}
      <span class="help">
        by <Name>{columns.map(nameOf).join(', ')}</Name>
        {isDeclared && ', as the database declares'}
      </span>
    </>
  );
}

function OneTable({ table, corrector }: { table: TableView; corrector: Corrector }) {
  const { name, role, rules, facts } = table;
  const { keep } = corrector.asked;
  return (
    <div class="stack loose">
      {name !== undefined && role && (
        <div class="beside">
          <p>
            {counted(table.rows, 'row')}. {ROLES[role]}
          </p>
          {role !== 'subject' && role !== 'owned' && (
            <Switch
              isOn={keep.includes(name)}
              onChange={(isOn) =>
                corrector.correct({ keep: isOn ? [...keep, name] : keep.filter((each) => each !== name) })
              }
            >
              Copy this table as it is
            </Switch>
          )}
        </div>
      )}
      <CorrectionFault corrector={corrector} failure={corrector.failureOf((each) => each.keep)} />
      <ColumnList table={table} corrector={corrector} />
      {role !== 'codes' && role !== 'kept' && (
        <div class="panel">
          <Setting
            title="Rules"
            help="The real rows keep to these, so the synthetic ones must too. Switch off any that is only a coincidence."
          >
            {rules.map((rule) => (
              <Switch
                key={rule}
                isOn={corrector.isRuleOn({ table: name, name: rule })}
                onChange={(isOn) => corrector.switchRule({ table: name, name: rule }, isOn)}
              >
                {rule}
              </Switch>
            ))}
            {facts.length > 0 && (
              <ul class="facts">
                {facts.map((fact) => (
                  <li key={fact}>{fact}</li>
                ))}
              </ul>
            )}
            {rules.length + facts.length === 0 && <p class="help">No rule between the columns was found.</p>}
          </Setting>
        </div>
      )}
    </div>
  );
}
