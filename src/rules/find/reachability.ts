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
