const BASE = `
:root {
  --paper: #fff; --card: #f5f7fa; --ink: #1b2230; --muted: #566073; --line: #dde2ea;
  --real: #aab3c2; --synthetic: #2563c9; --heat: #f2793b;
  --good: #15713b; --fair: #8a5a00; --poor: #b42318;
  print-color-adjust: exact; -webkit-print-color-adjust: exact;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --paper: #12161d; --card: #1a202a; --ink: #e6eaf1; --muted: #9aa5b8; --line: #2d3644;
    --real: #5a667d; --synthetic: #6ea8ff; --heat: #b04312; --good: #5fd08c; --fair: #f0bd55; --poor: #ff8478;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1120px; margin: 0 auto; padding: 36px 32px; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif;
  font-variant-numeric: tabular-nums; overflow-wrap: anywhere; -webkit-text-size-adjust: 100%;
}
h1 { margin: 0 0 16px; font-size: 1.25em; letter-spacing: -0.01em; }
h1 bdi { margin-left: 0.4em; color: var(--muted); font-weight: normal; }
h2 { margin: 0; font-size: 1.4em; letter-spacing: -0.01em; }
h3 { margin: 0 0 4px; font-size: 1em; }
h2, h3, .lead, .key, thead, details { break-after: avoid; }
p { margin: 0 0 8px; }
section { margin-top: 48px; }
section > h3, header > h3 { margin-top: 28px; }
small, .lead, .note, footer, dt { color: var(--muted); }
small, .note, footer { font-size: 0.85em; font-weight: normal; }
code { display: inline-block; padding: 0 4px; border-radius: 4px; background: var(--line); font: 0.9em ui-monospace, Menlo, Consolas, monospace; }
.lead { max-width: 60em; margin: 4px 0 18px; }
footer { margin-top: 48px; padding-top: 14px; border-top: 1px solid var(--line); }
nav { display: flex; flex-wrap: wrap; gap: 0 22px; margin-top: 12px; font-size: 0.9em; }
nav a, summary { padding-block: 4px; }
a { color: var(--synthetic); text-decoration: none; }
a:hover { text-decoration: underline; }
:focus-visible, figure:target { outline: 2px solid var(--synthetic); outline-offset: 2px; }
ul { padding-left: 20px; }
details { margin-top: 8px; }
summary { color: var(--synthetic); font-size: 0.85em; cursor: pointer; }
.grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(var(--cell, 420px), 100%), 1fr)); gap: 24px 36px; }
:is(table, .grid, .wide) + :is(table, .grid, .wide, .note) { margin-top: 24px; }
.card { margin: 0; padding: 14px; border-radius: 8px; background: var(--card); break-inside: avoid; }
`;

const VERDICT = `
.good { --grade: var(--good); } .fair { --grade: var(--fair); } .poor { --grade: var(--poor); }
.inconclusive, .unmeasured { --grade: var(--muted); }
.grade { color: var(--grade); font-weight: 700; }
.label { margin-bottom: 20px; padding: 10px 14px; border: 2px solid var(--fair); border-radius: 8px; font-weight: 600; }
.answers { --cell: 340px; gap: 12px; }
.answers .card { padding: 18px 20px 12px; border-left: 6px solid var(--grade); }
.answers h2 { color: var(--muted); font-size: 1em; font-weight: 600; letter-spacing: 0; }
.answers .grade { display: block; margin: 2px 0 6px; font-size: 1.9em; line-height: 1.2; letter-spacing: -0.02em; }
.answers p { font-size: 1.05em; }
.answers h3 { margin-top: 14px; }
p.answer { margin-bottom: 4px; font-size: 0.93em; }
#problems { margin-top: 28px; }
#problems h2 { font-size: 1.15em; }
#problems ul { margin: 10px 0 0; padding: 10px 0 0; border-top: 1px solid var(--line); break-inside: avoid; }
#problems li { display: grid; grid-template-columns: 8.5em 1fr; gap: 0 12px; }
#problems p { margin-bottom: 4px; }
.next { color: var(--muted); }
.next code { color: var(--ink); }
.tag { display: inline-block; margin: 0 0 2px 4px; padding: 0 8px; border: 1px solid var(--line); border-radius: 10px; font-size: 0.85em; }
.grid.aspects { --cell: 180px; gap: 12px; margin-top: 24px; }
.aspects .card { border-top: 4px solid var(--grade); }
.aspects .grade { display: block; font-size: 1.15em; }
.aspects h3 { font-weight: 600; }
.aspects p { margin: 0; font-size: 0.85em; }
.verdict { margin-top: 28px; break-inside: avoid; }
.verdict .grid.aspects { margin-top: 8px; }
.run { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 24px 0 0; padding: 12px 0; border-block: 1px solid var(--line); font-size: 0.85em; }
.run dd { margin: 0; }
`;

const TABLES = `
table { width: 100%; border-collapse: collapse; }
tr, .lead, .heat, .listing { break-inside: avoid; }
th, td { padding: 7px 0 7px 16px; border-bottom: 1px solid var(--line); text-align: right; vertical-align: top; }
td { white-space: nowrap; }
th { font-weight: normal; }
th:first-child { padding-left: 0; text-align: left; }
thead th { color: var(--muted); font-size: 0.8em; font-weight: 600; vertical-align: bottom; }
thead th + th { overflow-wrap: break-word; }
th small, td small { display: block; }
.figures thead th + th { width: 19%; }
.figures td:first-of-type, .best { font-weight: 700; }
.listing table { font-size: 0.93em; }
.listing :is(th, td) { padding-block: 5px; }
.listing :is(h3, .note) { margin-bottom: 2px; break-after: avoid; }
.grid + .wide + .note { margin-top: 8px; }
.wide { container-type: inline-size; }
.scroll { overflow-x: auto; }
.scroll table { min-width: var(--least); table-layout: fixed; }
.scroll :is(th, td) { padding-left: 8px; }
.scroll td { white-space: normal; }
.scroll th:first-child { position: sticky; left: 0; z-index: 1; padding-left: 0; background: var(--paper); }
.scroll thead th:first-child { width: clamp(130px, 28cqw, 320px); }
/* A negative height counts as none, so the hint shows only where the table is wider than its container. */
.hint { max-height: calc(100 * (var(--least) - 100cqw)); margin: 0; overflow: hidden; color: var(--synthetic); font-size: 0.85em; text-align: right; }
.ranges { font-size: 0.8em; }
.ranges :is(th, td), .compact :is(th, td) { padding-block: 2px; }
.compact { font-size: 0.9em; }
.scroll .heat { max-width: calc(var(--least) * 1.7); border-collapse: separate; border-spacing: 1px; font-size: 0.72em; }
.scroll .heat :is(th, td) { height: 2.5em; padding: 0; border: 0; vertical-align: middle; }
.scroll .heat :is(td, thead th + th) { text-align: center; white-space: nowrap; }
.heat thead th { font-size: 1em; }
.scroll .heat thead th:first-child { width: clamp(130px, 20cqw, 220px); }
.scroll .heat tbody th { padding: 0 8px 0 0; font-size: 1.15em; line-height: 1.25; }
.heat td[style] { border-radius: 2px; background: color-mix(in srgb, var(--heat) var(--h), var(--card)); }
`;

const CHARTS = `
.plots { grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr)); gap: 12px; }
figcaption { margin-bottom: 10px; font-weight: 600; }
figcaption small { display: block; }
figure > .note:last-child { margin: 8px 0 0; }
.key { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 18px; margin: 8px 0 12px; }
.key i { display: inline-block; width: 12px; height: 12px; margin-right: 6px; border-radius: 2px; vertical-align: -1px; }
.key .real { background: var(--real); } .key .synthetic { background: var(--synthetic); }
.key .tick { width: 2px; border-radius: 0; background: var(--ink); }
.shares, .intervals { display: grid; gap: 3px 8px; align-items: center; font-size: 0.8em; line-height: 1.3; }
.shares { grid-template-columns: fit-content(42%) 1fr auto auto; }
.intervals { grid-template-columns: fit-content(50%) 1fr auto; row-gap: 6px; }
.shares.stacked { grid-template-columns: 1fr auto auto; }
.intervals.stacked { grid-template-columns: 1fr auto; row-gap: 2px; }
.stacked bdi { grid-column: 1 / -1; margin-top: 3px; }
.shares.stacked .note span:first-child { display: none; }
:is(.shares, .intervals) p { display: contents; font-size: 1em; }
:is(.shares, .intervals) span { text-align: right; white-space: nowrap; }
.shares i[style] {
  height: 16px;
  background: linear-gradient(var(--synthetic) 0 0) 0 50% / var(--s) 8px no-repeat, linear-gradient(var(--real) 0 0) 0 / var(--r) 100% no-repeat;
}
.histogram + .shares { margin-top: 6px; }
.histogram, .curve { display: grid; grid-template-columns: auto 1fr; gap: 0 6px; padding-top: 4px; color: var(--muted); font-size: 0.75em; }
:is(.histogram, .curve) > p { display: flex; flex-direction: column; justify-content: space-between; margin: -0.75em 0; text-align: right; }
:is(.histogram, .curve) > div { grid-column: 2; }
svg { width: 100%; height: 9.5em; overflow: visible; border-block: 1px solid var(--line); background: linear-gradient(var(--line) 0 0) 0 50% / 100% 1px no-repeat; }
.histogram path { stroke: var(--real); stroke-width: 0.9; }
.histogram path + path { stroke: var(--synthetic); stroke-width: 0.44; }
.histogram > div { display: grid; grid-template-columns: repeat(var(--bars), minmax(0, 1fr)); }
.histogram > div span { padding: 3px 0 0 3px; border-left: 1px solid var(--real); line-height: 1.2; }
.histogram > div span:last-child { padding-left: 0; border: 0; text-align: right; }
.curve svg { height: 18em; }
.curve > div { display: flex; justify-content: space-between; gap: 12px; padding-top: 4px; text-align: center; overflow-wrap: normal; }
polyline { fill: none; stroke: var(--muted); vector-effect: non-scaling-stroke; }
polyline.ideal { stroke-dasharray: 3 4; }
polyline.real { stroke: var(--real); stroke-width: 5; }
polyline.synthetic { stroke: var(--synthetic); stroke-width: 2; }
.track { position: relative; height: 14px; margin-inline: 4px; background: linear-gradient(var(--line) 0 0) 0 50% / 100% 1px no-repeat; }
.track * { position: absolute; background: var(--synthetic); }
.track i { top: 6px; height: 2px; }
.track b { width: 2px; height: 14px; margin-left: -1px; background: var(--ink); }
.track u { top: 3px; width: 8px; height: 8px; margin-left: -4px; border-radius: 4px; }
`;

const DIAGRAM = `
.diagram { max-width: 760px; margin: 0; padding: 0; list-style: none; }
.diagram li { position: relative; padding: 0 0 8px var(--lanes); break-inside: avoid; }
.diagram svg { position: absolute; left: 0; top: 0; width: var(--lanes); height: calc(100% + 1px); border: 0; background: none; fill: none; stroke: var(--muted); stroke-width: 1.5; }
.diagram circle { fill: var(--paper); stroke: var(--synthetic); stroke-width: 2; }
.diagram circle.owner { fill: var(--synthetic); }
.box { display: flex; flex-wrap: wrap; align-content: center; justify-content: space-between; gap: 0 16px; min-height: 52px; padding: 5px 12px; border: 1px solid var(--grade, var(--line)); border-radius: 8px; background: var(--card); }
.box p { margin: 0; }
.box b { margin-right: 4px; }
.box.subject { border-width: 2px; border-color: var(--grade, var(--synthetic)); }
.box:is(.codes, .kept) { border-style: dashed; background: none; }
.keys { display: flex; flex-wrap: wrap; gap: 0 16px; width: 100%; }
`;

const MEDIA = `
@media screen {
  details:not([open]) + .fold { display: none; }
  .plots figure { grid-row: span var(--span, 1); }
}
@media screen and (max-width: 600px) {
  body { padding: 20px 16px; }
  h1 bdi { display: block; margin: 0; }
  .answers .grade { font-size: 1.5em; }
  #problems li { display: block; }
  #problems li p:first-child { margin: 0; }
  th, td { padding-left: 10px; }
  table { font-size: 0.92em; }
  td small { white-space: normal; overflow-wrap: normal; }
}
@page { size: A4; margin: 14mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt sans-serif; color: #566073; } }
@media print {
  body { max-width: none; padding: 0; font-size: 9pt; }
  nav, .hint, .card summary { display: none; }
  a, summary { color: inherit; }
  summary { font-size: 1em; font-weight: 700; list-style: none; }
  section { margin-top: 24px; }
  .grid { --cell: 300px; gap: 12px 20px; }
  .grid.aspects { --cell: 100%; gap: 3px; margin-top: 14px; break-inside: avoid; }
  .aspects .card { display: grid; grid-template-columns: 18em 1fr; padding: 4px 8px; border: 0; border-left: 4px solid var(--grade); }
  .aspects h3 { display: grid; grid-template-columns: 8em 1fr; margin: 0; }
  .aspects .grade { font-size: 1em; }
  .answers { gap: 8px; }
  .plots { grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 8px; }
  .card { padding: 8px; }
  .scroll { overflow: visible; }
  .scroll table { min-width: 0; }
  .scroll th:first-child { position: static; }
  .scroll thead th:first-child { width: 25%; }
  th, td { padding-block: 4px; }
  .ranges { font-size: 0.72em; line-height: 1.25; }
  .ranges :is(th, td) { padding-block: 0; border: 0; }
  .shares i[style] { height: 12px; background-size: var(--s) 6px, var(--r) 100%; }
}
`;

export const STYLE = BASE + VERDICT + TABLES + CHARTS + DIAGRAM + MEDIA;
