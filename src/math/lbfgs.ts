/** Returns the value at `point` and writes the gradient there. */
export type Differentiable = (point: Float64Array, gradient: Float64Array) => number;

const MEMORY = 10;

interface Move {
  readonly step: Float64Array;
  readonly change: Float64Array;
  readonly curvature: number;
}

/**
 * Minimises a smooth convex function in place by L-BFGS (Nocedal 1980), pausing after each iteration. `scales` is a
 * guess at the diagonal of the inverse Hessian. It ends when the value falls by less than the share `tolerance`.
 */
export function* minimise(evaluate: Differentiable, point: Float64Array, scales: Float64Array, tolerance: number) {
  const moves: Move[] = [];
  let gradient = new Float64Array(point.length);
  let value = evaluate(point, gradient);
  for (;;) {
    const direction = newtonDirection(gradient, moves, scales);
    const slope = dot(direction, gradient);
    const [from, fromValue, fromGradient] = [point.slice(), value, gradient];
    gradient = new Float64Array(point.length);
    for (let length = 1; ; length /= 3) {
      point.set(from);
      if (length < 1e-10) return;
      addScaled(point, direction, -length);
      value = evaluate(point, gradient);
      if (value <= fromValue - 1e-4 * length * slope) break;
    }
    if (fromValue - value <= tolerance * Math.abs(value)) return;
    const step = point.map((x, i) => x - from[i]);
    const change = gradient.map((g, i) => g - fromGradient[i]);
    const curvature = dot(step, change);
    if (curvature > 0) moves.push({ step, change, curvature });
    if (moves.length > MEMORY) moves.shift();
    yield;
  }
}

/** The two-loop recursion: the inverse Hessian that the last moves imply, times the gradient. */
function newtonDirection(gradient: Float64Array, moves: readonly Move[], scales: Float64Array): Float64Array {
  const direction = gradient.slice();
  const shares = moves.toReversed().map(({ step, change, curvature }) => {
    const share = dot(step, direction) / curvature;
    addScaled(direction, change, -share);
    return share;
  });
  const last = moves.at(-1);
  const factor = last
    ? last.curvature /
      dot(
        last.change,
        last.change.map((y, i) => y * scales[i]),
      )
    : 1;
  for (let i = 0; i < direction.length; i++) direction[i] *= factor * scales[i];
  moves.forEach(({ step, change, curvature }, i) => {
    addScaled(direction, step, shares[moves.length - 1 - i] - dot(change, direction) / curvature);
  });
  return direction;
}

export function dot(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** `target` += `factor` · `source`. */
export function addScaled(target: Float64Array, source: Float64Array, factor: number): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
}
