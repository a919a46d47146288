"""Ask and tell, and minimize."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import muir
import numpy as np
import pytest

KINDS = ["fcea", "cma-es", "openai-es", "snes", "ga", "bit-ga", "random", "map-elites", "plateau"]


def rosenbrock(x, stretch=100):
    return np.sum(stretch * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2, axis=0)


@pytest.mark.parametrize("kind", [*KINDS, "structure", "gnarl"])
def test_each_optimiser_improves_and_goes_on_alike_from_a_pickle(kind):
    network = None if kind in KINDS else (1, 1, 1)
    optimizer = muir.Optimizer(kind, 7 if network else 2, descriptor=[(-4, 4)], network=network)

    def advance(optimizer, rounds):
        for _ in range(rounds):
            x = optimizer.ask()
            optimizer.tell(-((x[:, -4 if network else 0] - 1.5) ** 2), x[:, :1])
        return optimizer.ask()

    advance(optimizer, 3)
    copy = pickle.loads(pickle.dumps(optimizer))
    asked = copy.ask()
    np.testing.assert_array_equal(advance(optimizer, 60), advance(copy, 60))
    assert optimizer.best[1] == copy.best[1] > -0.004 and optimizer.evaluations > len(asked)


def test_misuse_is_refused_and_loses_nothing():
    optimizer = muir.Optimizer("cma-es", [1.0, 2.0], population=6, step_size=np.float32(0.01))
    with pytest.raises(RuntimeError, match="call ask"):
        optimizer.tell(np.zeros(6))
    x = optimizer.ask()
    assert x.shape == (6, 2) and np.abs(x - [1, 2]).max() < 0.1
    for wrong in (np.zeros(5), np.zeros((2, 3))):
        with pytest.raises(ValueError, match="for each"):
            optimizer.tell(wrong)
    optimizer.tell([np.nan, np.inf, 1, 3, 2, 0])
    np.testing.assert_array_equal(optimizer.best[0], x[3])
    with pytest.raises(RuntimeError, match="call ask"):
        optimizer.tell(np.zeros(6))
    with pytest.raises(ValueError, match="did you mean `population`"):
        muir.Optimizer("cma-es", 3, populaton=5)
    with pytest.raises(ValueError, match="finite"):
        muir.Optimizer("cma-es", [np.nan])


def test_minimize_converges_alike_in_every_manner():
    found = muir.minimize(rosenbrock, np.zeros(5), (10,))
    assert found.success and found.fun == rosenbrock(found.x, 10) < 1e-10
    with ThreadPoolExecutor(2) as executor:
        pooled = muir.minimize(rosenbrock, np.zeros(5), (10,), executor=executor)
    whole = muir.minimize(lambda x: rosenbrock(x.T, 10), np.zeros(5), vectorized=True)
    assert pooled.fun == whole.fun == found.fun and pooled.nfev == found.nfev


def test_minimize_keeps_to_its_bounds_and_its_budget():
    seen = []
    bounds = [(None, 0.5), (1e3, 2e3), (3, 3), (-1e-3, None)]
    found = muir.minimize(
        lambda x: seen.append(x) or np.sum((x - [1, 1234.5, 0, -1]) ** 2),
        [0, 0, 3, 0],
        bounds=bounds,
    )
    np.testing.assert_allclose(found.x, [0.5, 1234.5, 3, -1e-3], atol=1e-3)
    assert (np.max(seen, 0)[:3] <= [0.5, 2e3, 3]).all()
    assert (np.min(seen, 0)[1:] >= [1e3, 3, -1e-3]).all()
    short = muir.minimize(rosenbrock, np.zeros(5), evaluations=50)
    assert (short.nfev, short.success) == (50, False)
    assert muir.minimize(rosenbrock, np.ones(3), evaluations=30).fun == 0
    assert not muir.minimize(lambda x: np.nan, [0]).success


def test_minimize_takes_scipys_habits_and_claims_no_false_success():
    wide = muir.minimize(rosenbrock, [-1.2, 1], method="CMA-ES", bounds=[(-1e6, 1e6)] * 2)
    assert wide.success and wide["fun"] < 1e-8
    assert muir.minimize(rosenbrock, [-1.2, 1], tol=1e-3).nfev < wide.nfev
    assert muir.minimize(rosenbrock, [-1.2, 1], options={"maxiter": 3, "disp": True}).nit == 3
    assert not muir.minimize(np.sum, [0, 0]).success
