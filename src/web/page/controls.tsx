// The small parts that every screen is made of.
import type { ComponentChildren } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { nameOf } from '../../report/wording.js';
import type { Failure } from '../protocol.js';

const ICONS = {
  upload: 'M12 16V4m-5 5 5-5 5 5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3',
  download: 'M12 4v12m-5-5 5 5 5-5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3',
  lock: 'M8 11V8a4 4 0 0 1 8 0v3M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2',
  table: 'M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2M4 10h16M10 10v10',
  shield: 'M12 3 5 6v5c0 5 3 8 7 10 4-2 7-5 7-10V6zM9 12l2 2 4-4',
  chart: 'M5 20v-7m7 7V5m7 15V10',
  alert: 'M12 8v5m0 3.5v.01M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  close: 'm6 6 12 12M18 6 6 18',
  plus: 'M12 5v14M5 12h14',
  next: 'M5 12h14m-6-6 6 6-6 6',
};

interface Parent {
  readonly children?: ComponentChildren;
}

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** A name or a label from the user's table. */
export function Name({ children }: { children: string }) {
  return <bdi>{nameOf(children)}</bdi>;
}

/** A screen's title. It takes the focus, so that a keyboard and a screen reader start from the top of a new screen. */
export function Heading({
  title,
  back,
  children,
}: Parent & { title: string; back?: readonly [href: string, text: string] }) {
  const element = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} – Synthloom`;
    element.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [title]);
  return (
    <header class="heading">
      <h1 ref={element} tabIndex={-1}>
        {title}
      </h1>
      {children && <p>{children}</p>}
      {back && (
        <a class="button" href={back[0]}>
          {back[1]}
        </a>
      )}
    </header>
  );
}

export function Fault({ failure, children }: Parent & { failure: Failure | undefined | false }) {
  const element = useRef<HTMLDivElement>(null);
  const message = failure ? failure.message : undefined;
  useEffect(() => {
    if (message) element.current?.scrollIntoView({ block: 'nearest' });
  }, [message]);
  if (!message) return null;
  return (
    <div class="fault" role="alert" ref={element}>
      <Icon name="alert" />
      <div>
        <p>{message}</p>
        {children && <p class="buttons">{children}</p>}
      </div>
    </div>
  );
}

/** One setting: what it is on the left, and its controls on the right. */
export function Setting({ title, help, children }: Parent & { title: string; help?: ComponentChildren }) {
  const id = useId();
  return (
    <section class="setting" aria-labelledby={id}>
      <div>
        <h2 id={id}>{title}</h2>
        {help && <p class="help">{help}</p>}
      </div>
      <div class="stack">{children}</div>
    </section>
  );
}

interface Choice<Value> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [value: NoInfer<Value>, text: string, help?: string])[];
  readonly onChange: (value: Value) => void;
}

/** Options are told apart by their place, so a value may be anything. */
export function Select<Value>({ label, value, options, onChange }: Choice<Value>) {
  const chosen = Math.max(
    0,
    options.findIndex(([each]) => each === value),
  );
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={(event) => onChange(options[Number(event.currentTarget.value)][0])}
    >
      {options.map(([, text], place) => (
        <option key={place} value={place}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A select under its label. */
export function LabelledSelect<Value>(choice: Choice<Value>) {
  return (
    <div class="labelled">
      <span aria-hidden="true">{choice.label}</span>
      <Select {...choice} />
    </div>
  );
}

export function Radios<Value>({ label, value, options, onChange, compact }: Choice<Value> & { compact?: boolean }) {
  const name = useId();
  return (
    <div class={compact ? 'radios compact' : 'radios'} role="radiogroup" aria-label={label}>
      {options.map(([each, text, help]) => (
        <label key={text}>
          <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
          <b>{text}</b>
          {help && <span class="help">{help}</span>}
        </label>
      ))}
    </div>
  );
}

export function Switch({ isOn, onChange, children }: Parent & { isOn: boolean; onChange: (isOn: boolean) => void }) {
  return (
    <label class="switch">
      <input type="checkbox" role="switch" aria-checked={isOn} checked={isOn} onChange={() => onChange(!isOn)} />
      <span>{children}</span>
    </label>
  );
}

/** The arrow keys move between tabs. `children` is the chosen one's panel. */
export function Tabs<Value>({
  label,
  value,
  options,
  onChange,
  children,
  small,
}: Choice<Value> & Parent & { small?: boolean }) {
  const id = useId();
  const chosen = Math.max(
    0,
    options.findIndex(([each]) => each === value),
  );
  const onKeyDown = (event: KeyboardEvent) => {
    const wanted = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    const place = (wanted + options.length) % options.length;
    onChange(options[place][0]);
    document.getElementById(`${id}-${place}`)?.focus();
  };
  return (
    <div>
      <div class={small ? 'tabs pills' : 'tabs'} role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {options.map(([each, text], place) => (
          <button
            key={place}
            id={`${id}-${place}`}
            type="button"
            role="tab"
            aria-selected={place === chosen}
            tabIndex={place === chosen ? 0 : -1}
            onClick={() => onChange(each)}
          >
            {text}
          </button>
        ))}
      </div>
      <div class="stack" role="tabpanel" aria-labelledby={`${id}-${chosen}`}>
        {children}
      </div>
    </div>
  );
}

/** The bar that stays at the bottom of a step. */
export function Actions({ status, children }: Parent & { status?: ComponentChildren }) {
  return (
    <div class="actions">
      <p role="status">{status}</p>
      {children}
    </div>
  );
}

export function Notes({ notes }: { notes: readonly string[] }) {
  if (notes.length === 0) return null;
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );
}
