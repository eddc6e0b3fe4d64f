export const STYLE = `
:root {
  --paper: #fff; --card: #f7f8fa; --ink: #1b2230; --muted: #5b6577; --line: #dfe3ea;
  --real: #aab3c2; --synthetic: #2563c9; --heat: #c2410c;
  --good: #15713b; --fair: #8a5a00; --poor: #b42318;
  print-color-adjust: exact; -webkit-print-color-adjust: exact;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --paper: #12161d; --card: #1a202a; --ink: #e6eaf1; --muted: #9aa5b8; --line: #2d3644;
    --real: #66728a; --synthetic: #6ea8ff; --heat: #ff8a4c; --good: #5fd08c; --fair: #f0bd55; --poor: #ff8478;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 1120px; margin: 0 auto; padding: 40px 32px; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif;
  overflow-wrap: anywhere; -webkit-text-size-adjust: 100%;
}
h1 { margin: 4px 0 8px; font-size: 2.1em; line-height: 1.15; letter-spacing: -0.02em; }
h2 { margin: 0; font-size: 1.4em; letter-spacing: -0.01em; }
h3 { margin: 0 0 4px; font-size: 1em; }
h2, h3, .lead, .key, thead { break-after: avoid; }
p { margin: 0 0 8px; }
section { margin-top: 48px; }
small, .lead, .note, footer, .eyebrow { color: var(--muted); }
small, .note, footer { font-size: 0.85em; font-weight: normal; }
.eyebrow { font-size: 0.8em; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.summary { max-width: 52em; font-size: 1.15em; }
.lead { max-width: 56em; margin: 4px 0 18px; }
.label { margin-bottom: 24px; padding: 10px 14px; border: 2px solid var(--fair); border-radius: 8px; font-weight: 600; }
footer { margin-top: 48px; padding-top: 14px; border-top: 1px solid var(--line); }
nav { display: flex; flex-wrap: wrap; gap: 6px 22px; margin-top: 22px; font-size: 0.9em; }
a { color: var(--synthetic); text-decoration: none; }
a:hover { text-decoration: underline; }

.good { --grade: var(--good); } .fair { --grade: var(--fair); } .poor { --grade: var(--poor); }
.inconclusive, .unmeasured { --grade: var(--muted); }
.grade { color: var(--grade); font-weight: 700; }
.grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(var(--cell, 380px), 100%), 1fr)); gap: 24px 36px; }
table + table, .grid + .grid, table + .grid, table + h3, table + .note { margin-top: 24px; }
.aspects { --cell: 180px; gap: 12px; margin-top: 22px; }
.verdict { margin-top: 20px; break-inside: avoid; }
.verdict .aspects { margin-top: 8px; }
.scroll + h3 { margin-top: 20px; }
.plots { grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr)); gap: 12px; }
.card { margin: 0; padding: 14px; border-radius: 8px; background: var(--card); break-inside: avoid; }
.aspects .card { border-top: 4px solid var(--grade); }
.aspects .grade { display: block; font-size: 1.15em; }
.aspects h3 { font-weight: 600; }
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 8px; }
.aspects p { margin: 0; font-size: 0.88em; }
figure { margin: 0; break-inside: avoid; }
figcaption { margin-bottom: 4px; font-weight: 600; }
svg { display: block; max-width: 100%; height: auto; overflow: visible; font-family: inherit; color: var(--muted); }
.card svg { width: 100%; }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
tr, .lead { break-inside: avoid; }
th, td { padding: 7px 0 7px 16px; border-bottom: 1px solid var(--line); text-align: right; vertical-align: top; }
td { white-space: nowrap; }
th { font-weight: normal; }
th:first-child { padding-left: 0; text-align: left; }
thead th { color: var(--muted); font-size: 0.8em; font-weight: 600; vertical-align: bottom; overflow-wrap: normal; }
th small, td small { display: block; }
.figures thead th + th { width: 19%; }
.figures td:first-of-type, .best { font-weight: 600; }
.best { color: var(--good); }
.scroll { overflow-x: auto; }
.scroll th:first-child { min-width: 9em; }
.bars th, .bars td { padding-block: 5px; vertical-align: middle; font-size: 0.92em; }
.bars td:last-child { width: 28%; }
.bar { position: relative; height: 10px; }
.bar i { display: block; height: 100%; border-radius: 2px; background: var(--synthetic); }
.bar b { position: absolute; top: -3px; width: 2px; height: 16px; background: var(--ink); }
.key { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 18px; margin: 8px 0 12px; }
.key i { display: inline-block; width: 12px; height: 12px; margin-right: 6px; border-radius: 2px; vertical-align: -1px; }
.key .real { background: var(--real); } .key .synthetic { background: var(--synthetic); }
.key .tick { width: 2px; border-radius: 0; background: var(--ink); }
.key .ramp { width: 120px; margin-inline: 6px; background: linear-gradient(to right, var(--card), var(--heat)); }
details { margin-top: 20px; }
summary { cursor: pointer; color: var(--synthetic); }
ul { padding-left: 20px; }

@media screen and (max-width: 600px) {
  body { padding: 24px 16px; }
  h1 { font-size: 1.7em; }
  th, td { padding-left: 10px; font-size: 0.92em; }
  td small { white-space: normal; overflow-wrap: normal; }
}
@page { margin: 14mm; }
@media print {
  body { max-width: none; padding: 0; font-size: 9pt; }
  nav, details:not([open]) { display: none; }
  section { margin-top: 24px; }
  .grid { --cell: 280px; gap: 12px 20px; }
  .aspects { --cell: 110px; gap: 8px; }
  .plots { grid-template-columns: repeat(3, 1fr); gap: 8px; }
  .card { padding: 8px; }
  th, td { padding-block: 4px; }
}
`;
