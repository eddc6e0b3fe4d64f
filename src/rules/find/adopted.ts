import type { Rule } from '../../schema/rule.js';
import { termsOf } from '../kinds/arithmetic.js';

/** The rules so far, declared or found, with what the searches ask of them. */
export class AdoptedRules {
  readonly rules: Rule[] = [];
  /** From a column to those that it determines. */
  readonly determines = new Reachability();
  /** From a column to those that are at least as large, wherever all the columns between them are filled. */
  readonly ordered = new Reachability();
  /** The columns of each formula, its result first. */
  readonly formulas: string[][] = [];
  /** Columns that are not learned. */
  readonly derived = new Set<string>();
  /** Columns that some rule determines or computes. */
  readonly decided = new Set<string>();
  /** Columns joined both ways by formulas, look-ups and learned gaps. */
  private readonly chains = new Reachability();
  private readonly partners = new Map<string, Set<string>>();

  add(rule: Rule): void {
    this.rules.push(rule);
    if (rule.kind === 'order') this.ordered.add(rule.low, rule.high);
    if (rule.kind === 'order' && rule.gap) this.chain([rule.low, rule.high]);
    if (rule.kind === 'oneHot') this.addPartners(rule.columns);
    if (rule.kind === 'oneHot' && !rule.orNone) this.formulas.push(rule.columns);
    if (rule.kind === 'lookup' || rule.kind === 'bands') {
      this.decided.add(rule.column);
      if (typeof rule.from === 'string') {
        this.chain([rule.column, rule.from]);
        this.determines.add(rule.from, rule.column);
      } else for (const key of rule.from) this.addPartners([rule.column, key]);
      if (rule.kind === 'lookup' && rule.derived) this.derived.add(rule.column);
    }
    const names = formulaColumns(rule);
    if (!names) return;
    this.decided.add(names[0]);
    this.formulas.push(names);
    if (names.length === 2) this.determines.add(names[1], names[0]);
    this.addPartners(names);
    this.chain(names);
  }

  isInFormula(name: string): boolean {
    return this.partners.has(name);
  }

  shareFormula(a: string, b: string): boolean {
    return this.partners.get(a)?.has(b) ?? false;
  }

  /** Whether one of two columns is the result of a formula with the other in it. */
  computes(a: string, b: string): boolean {
    return (
      this.shareFormula(a, b) &&
      this.formulas.some((names) => (names[0] === a || names[0] === b) && names.includes(a) && names.includes(b))
    );
  }

  /** Whether a formula or a look-up already says how two columns go together. */
  areTied(a: string, b: string): boolean {
    return this.shareFormula(a, b) || this.determines.joins(a, b);
  }

  areChained(a: string, b: string): boolean {
    return this.chains.has(a, b);
  }

  /** Whether the formulas so far give one of these columns from the others. */
  implies(names: readonly string[]): boolean {
    if (!names.every((name) => this.isInFormula(name))) return false;
    return names.some((target) => {
      const known = new Set(names.filter((name) => name !== target));
      for (let size = 0; size < known.size;) {
        size = known.size;
        for (const formula of this.formulas) {
          const unknown = formula.filter((name) => !known.has(name));
          if (unknown.length === 1) known.add(unknown[0]);
        }
      }
      return known.has(target);
    });
  }

  private chain([first, ...others]: readonly string[]): void {
    for (const other of others) {
      this.chains.add(first, other);
      this.chains.add(other, first);
    }
  }

  private addPartners(names: readonly string[]): void {
    for (const name of names) this.partners.set(name, new Set([...(this.partners.get(name) ?? []), ...names]));
  }
}

/** The result of a formula and then its inputs. Nothing for other rules. */
function formulaColumns(rule: Rule): string[] | undefined {
  if (rule.kind === 'sum' || rule.kind === 'product') return [rule.column, ...termsOf(rule).keys()];
  if (rule.kind === 'function') return [rule.column, rule.from];
  return rule.kind === 'elapsed' ? [rule.column, rule.start, ...(rule.end === undefined ? [] : [rule.end])] : undefined;
}

/** Which columns lead to which through a growing set of arrows, so that implied rules and cycles are left out. */
export class Reachability {
  private readonly bits = new Map<string, bigint>();
  private readonly targets = new Map<string, bigint>();

  has(from: string, to: string): boolean {
    return ((this.targets.get(from) ?? 0n) & (this.bits.get(to) ?? 0n)) !== 0n;
  }

  joins(a: string, b: string): boolean {
    return this.has(a, b) || this.has(b, a);
  }

  add(from: string, to: string): void {
    const gained = this.bit(to) | (this.targets.get(to) ?? 0n);
    const source = this.bit(from);
    for (const [name, targets] of this.targets) {
      if (name === from || (targets & source) !== 0n) this.targets.set(name, targets | gained);
    }
  }

  private bit(name: string): bigint {
    const bit = this.bits.get(name) ?? 1n << BigInt(this.bits.size);
    this.bits.set(name, bit);
    this.targets.set(name, this.targets.get(name) ?? 0n);
    return bit;
  }
}
