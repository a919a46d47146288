//! The weighted sums of a fully connected layer.

use super::Math;

/// Sets each output to its bias plus the weighted sum of the inputs, added in order.
///
/// `weights` holds, node by node, the bias (if `bias`) and then one weight per input.
#[inline(always)]
pub fn dense<M: Math>(weights: &[M], bias: bool, inputs: &[M], outputs: &mut [M]) {
    if M::as_layer(weights, bias, inputs, outputs) {
        return;
    }
    let stride = usize::from(bias) + inputs.len();
    let (mut weights, mut outputs) = (weights, outputs);
    // Nodes go in groups that fit the registers, so that an input is loaded once per group.
    let largest = M::BACKEND.accumulators();
    while !outputs.is_empty() {
        let done = match outputs.len() {
            5 if largest >= 5 => group::<M, 5>(weights, bias, inputs, outputs),
            4.. if largest >= 4 => group::<M, 4>(weights, bias, inputs, outputs),
            2.. => group::<M, 2>(weights, bias, inputs, outputs),
            _ => group::<M, 1>(weights, bias, inputs, outputs),
        };
        weights = &weights[done * stride..];
        outputs = &mut outputs[done..];
    }
}

#[inline(always)]
fn group<M: Math, const NODES: usize>(
    weights: &[M],
    bias: bool,
    inputs: &[M],
    outputs: &mut [M],
) -> usize {
    let mut sums = [M::splat(0.0); NODES];
    let mut rows = [weights; NODES];
    let mut rest = weights;
    for node in 0..NODES {
        if bias {
            sums[node] = rest[0];
            rest = &rest[1..];
        }
        (rows[node], rest) = rest.split_at(inputs.len());
    }
    for i in 0..inputs.len() {
        let input = inputs[i];
        for node in 0..NODES {
            sums[node] = rows[node][i].mul_add(input, sums[node]);
        }
    }
    outputs[..NODES].copy_from_slice(&sums);
    NODES
}
