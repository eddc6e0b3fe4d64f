// The fixed parts of a workbook (ECMA-376).

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
/** Lower numbers are built-in formats. */
const FIRST_CUSTOM_FORMAT = 164;

export function sheetPart(index: number): string {
  return `xl/worksheets/sheet${index + 1}.xml`;
}

export function packageParts(sheets: readonly string[]): Record<string, string> {
  const tabs = sheets.map(
    (name, index) => `<sheet name="${escapeXml(name)}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  return {
    '[Content_Types].xml': [
      `${XML}<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      `<Override PartName="/xl/workbook.xml" ContentType="${CONTENT}.sheet.main+xml"/>`,
      ...sheets.map((_, index) => `<Override PartName="/${sheetPart(index)}" ContentType="${CONTENT}.worksheet+xml"/>`),
      `<Override PartName="/xl/styles.xml" ContentType="${CONTENT}.styles+xml"/></Types>`,
    ].join(''),
    '_rels/.rels': relationships([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `${XML}<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships([
      ...sheets.map((_, index) => ['worksheet', sheetPart(index).slice('xl/'.length)] as const),
      ['styles', 'styles.xml'],
    ]),
  };
}

function escapeXml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function sheetStart(widths: readonly number[]): string {
  const columns = widths.map(
    (width, index) => `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`,
  );
  return `${XML}<worksheet ${MAIN}><cols>${columns.join('')}</cols><sheetData>`;
}

/** Style 0 is the general format, and style `n` is `formats[n - 1]`. */
export function stylesPart(formats: readonly string[]): string {
  const ids = formats.map((_, index) => FIRST_CUSTOM_FORMAT + index);
  const style = (id: number, more = '') => `<xf numFmtId="${id}" fontId="0" fillId="0" borderId="0"${more}/>`;
  const list = (tag: string, items: string[]) =>
    items.length > 0 ? `<${tag} count="${items.length}">${items.join('')}</${tag}>` : '';
  return [
    `${XML}<styleSheet ${MAIN}>`,
    list(
      'numFmts',
      formats.map((format, index) => `<numFmt numFmtId="${ids[index]}" formatCode="${format}"/>`),
    ),
    list('fonts', ['<font><sz val="11"/><name val="Calibri"/></font>']),
    list(
      'fills',
      ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
    ),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', [style(0)]),
    list(
      'cellXfs',
      [0, ...ids].map((id) => style(id, ' xfId="0" applyNumberFormat="1"')),
    ),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    '</styleSheet>',
  ].join('');
}

function relationships(targets: readonly (readonly [type: string, target: string])[]): string {
  const items = targets.map(
    ([type, target], index) => `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  );
  return `${XML}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join('')}</Relationships>`;
}
