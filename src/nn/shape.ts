export type Shape = readonly number[];

/** A dimension whose length is known only when a program runs. Such tensors have no gradients. */
export const ANY = -1;

export function sizeOf(shape: Shape): number {
  return shape.reduce((size, length) => size * length, 1);
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((length, axis) => length === b[axis]);
}

/** The shape of an elementwise result under NumPy's broadcasting rule. */
export function broadcast(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis) => {
    const left = a[axis - rank + a.length] ?? 1;
    const right = b[axis - rank + b.length] ?? 1;
    if (left !== right && left !== 1 && right !== 1) throw new Error(`Shapes [${a}] and [${b}] do not broadcast`);
    return left === 1 ? right : left;
  });
}

/** The axes of `wide` along which a tensor of shape `narrow` was repeated. */
export function repeatedAxes(narrow: Shape, wide: Shape): number[] {
  const added = wide.length - narrow.length;
  return wide.flatMap((length, axis) => (length !== 1 && (narrow[axis - added] ?? 1) === 1 ? [axis] : []));
}

/** Counts a negative axis from the end. */
export function axisOf(shape: Shape, axis: number): number {
  return axis < 0 ? axis + shape.length : axis;
}
