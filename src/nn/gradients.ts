import { type Node, scalar, type Tensor, zeros } from './tensor.js';

/** The gradient of the sum of `result` with respect to each source. Gradients can be differentiated again. */
export function gradients(result: Tensor, sources: readonly Tensor[]): Tensor[] {
  const nodes = nodesBehind([result]);
  const dependsOnSource = new Set(sources.map((source) => source.node));
  for (const node of nodes) {
    if (node.backward && node.inputs.some((input) => dependsOnSource.has(input.node))) dependsOnSource.add(node);
  }

  const found = new Map<Node, (Tensor | undefined)[]>();
  const accumulate = ({ node, outputIndex }: Tensor, gradient: Tensor) => {
    const outputs = found.get(node) ?? [];
    outputs[outputIndex] = outputs[outputIndex]?.add(gradient) ?? gradient;
    found.set(node, outputs);
  };
  accumulate(result, scalar(1).expand(result.shape));
  for (const node of nodes.reverse()) {
    const outputs = found.get(node);
    if (!outputs || !node.backward) continue;
    for (const [index, gradient] of node.backward(outputs).entries()) {
      if (gradient && dependsOnSource.has(node.inputs[index].node)) accumulate(node.inputs[index], gradient);
    }
  }
  return sources.map((source) => found.get(source.node)?.[source.outputIndex] ?? zeros(source.shape));
}

/** Every node that the results depend on, inputs before their users. Iterative, as unrolled graphs are deep. */
export function nodesBehind(results: readonly Tensor[]): Node[] {
  const ordered = new Set<Node>();
  const stack = results.map((result) => result.node).reverse();
  while (stack.length > 0) {
    const node = stack[stack.length - 1];
    const waiting = ordered.has(node) ? [] : node.inputs.filter((input) => !ordered.has(input.node));
    if (waiting.length === 0) {
      ordered.add(node);
      stack.pop();
    }
    for (const input of waiting.reverse()) stack.push(input.node);
  }
  return [...ordered];
}
