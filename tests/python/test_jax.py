"""cask's calls under JAX's transformations."""

import numpy as np
import pytest
from conftest import SIMULATED, simulated
from traced_calls import CALLS, DIFFERENTIABLE, W, X

import cask


def plainly(jax, name, x, w):
    """The results of calls that nothing traces."""
    put = simulated if SIMULATED else lambda items: jax.numpy.asarray(np.asarray(items))
    return [np.array(each) for each in CALLS[name](put(x), put(w), put)]


def function_of(jax, name):
    return lambda x, w: CALLS[name](x, w, jax.numpy.asarray)


@pytest.mark.parametrize("name", CALLS)
def test_jit_and_vmap_give_the_plain_results(jax, name):
    function = function_of(jax, name)
    one, both = jax.jit(lambda x, w: (function(x[0], w[0]), jax.vmap(function)(x, w)))(
        np.stack([X, -X]), np.stack([W, W[::-1]])
    )
    for found, batch, *expected in zip(
        one, both, plainly(jax, name, X, W), plainly(jax, name, -X, W[::-1]), strict=True
    ):
        np.testing.assert_allclose(found, expected[0], strict=True)
        np.testing.assert_allclose(batch, np.stack(expected), strict=True)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_match_finite_differences(jax, name):
    def loss(results):
        return sum((each * np.arange(1, each.size + 1).reshape(each.shape)).sum() for each in results)

    random = np.random.default_rng(2)
    dx, dw = random.normal(size=X.shape) * 1e-7, random.normal(size=W.shape) * 1e-7
    by_x, by_w = jax.jit(jax.grad(lambda x, w: loss(function_of(jax, name)(x, w)), (0, 1)))(X, W)
    change = loss(plainly(jax, name, X + dx, W + dw)) - loss(plainly(jax, name, X - dx, W - dw))
    np.testing.assert_allclose((by_x * dx).sum() + (by_w * dw).sum(), change / 2, rtol=1e-5)


def test_misuse_is_refused_while_tracing(jax):
    with pytest.raises(ValueError, match="ids has shape"):
        jax.jit(lambda x, ids: cask.scatter_sum(x, ids, 3))(X, np.arange(5))
    with pytest.raises(RuntimeError, match="wait must be False inside jit"):
        jax.jit(cask.flatnonzero)(W)
    with pytest.raises(TypeError, match="out cannot be written"):
        jax.jit(lambda x: cask.sort(x, out=x))(W)


def test_constants_inside_jit_and_a_wait_under_grad(jax):
    w = jax.numpy.asarray(W)
    np.testing.assert_array_equal(jax.jit(lambda: cask.sort(w))(), np.sort(W))
    np.testing.assert_array_equal(jax.grad(lambda w: cask.compress(w > 0, w).sum())(w), W > 0)


def test_integer_keys_under_grad_and_a_number_through_jit(jax):
    keys, w = jax.numpy.array([2, 1]), jax.numpy.array([1.0, 2])
    assert jax.grad(lambda w: cask.sort_pairs(keys, w).values[0])(w).tolist() == [0, 1]
    assert jax.jit(lambda t: cask.sample(w[None], keys[:1], temperature=t))(0.0).tolist() == [1]


def test_32_bits_are_enough(jax):
    def step(x, seeds):
        return cask.sample(x, seeds, top_k=1), cask.median(seeds), jax.grad(lambda x: cask.median(x))(x).sum()

    with jax.enable_x64(False):
        tokens, middle, total = jax.jit(step)(X.astype("float32"), np.arange(6, dtype="uint32"))
    assert (tokens.dtype, tokens.tolist(), middle.dtype, middle, total) == (
        "int32",
        X.argmax(1).tolist(),
        "float32",
        2.5,
        1,
    )
