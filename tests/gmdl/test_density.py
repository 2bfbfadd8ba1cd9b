import numpy as np
import pytest

from occamlab import GMDLClassifier
from occamlab.gmdl.density import CAPACITY, DENSITY, MOST_GROUPS, WORKSPACE, add, bandwidth
from occamlab.gmdl.numerics import exp2, log2
from tests.gmdl import oracle
from tests.gmdl.tables import expected

STREAMS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "clusters": lambda rng, n: rng.normal(20 * rng.integers(4, size=n)),
    "repeats": lambda rng, n: rng.choice(rng.normal(size=5), n),
    "drift": lambda rng, n: rng.normal(np.arange(n) / 10),
    "tiny": lambda rng, n: 1e-7 * rng.normal(size=n),
}
reference_streams = pytest.mark.parametrize(
    "stream", expected("density_streams"), ids=lambda stream: stream["name"]
)


def learn(values, forgetting=1):
    """The density, and its number of components after each value."""
    density, work = np.zeros(1, DENSITY)[0], np.zeros(1, WORKSPACE)[0]
    sizes = []
    for x in values:
        add(density, float(x), float(forgetting), work)
        sizes.append(density["size"])
    return density, sizes


def components(density):
    return density["components"][: density["size"]].tolist()


def assert_is_reference(mixture, h, stream):
    reference = np.transpose([stream["weights"], stream["means"], stream["variances"]])
    np.testing.assert_allclose(sorted(mixture, key=lambda g: g[1]), reference, atol=1e-6, rtol=0)
    assert h == pytest.approx(stream["bandwidth"], rel=1e-5)


@reference_streams
def test_reproduces_the_authors_program(stream):
    density, sizes = learn(stream["values"], stream["forgetting"])
    assert sizes == stream["components_after_each_value"]
    assert_is_reference(components(density), bandwidth(density), stream)


@reference_streams
def test_the_oracle_reproduces_the_authors_program(stream):
    density = oracle.Density(stream["forgetting"])
    for x in stream["values"]:
        density.add(x)
    assert_is_reference(density.components, density.bandwidth(), stream)


@pytest.mark.parametrize("forgetting", [1, 0.95])
@pytest.mark.parametrize("kind", STREAMS)
@pytest.mark.parametrize("seed", range(3))
def test_equals_the_oracle(seed, kind, forgetting):
    values = STREAMS[kind](np.random.default_rng(seed), 200)
    slow = oracle.Density(forgetting)
    for x in values.tolist():
        slow.add(x)
    density, _ = learn(values, forgetting)
    np.testing.assert_allclose(components(density), slow.components, rtol=1e-7, atol=1e-25)

    model = GMDLClassifier(scale=False, sigma=0, forgetting=forgetting).fit(
        values[:, None], [0] * len(values)
    )
    read = model.density(0, values)[:, 0]
    np.testing.assert_allclose(read, [slow(x) for x in values], rtol=1e-6, atol=1e-300)


@pytest.mark.parametrize("kind", STREAMS)
def test_compression_keeps_the_moments(kind):
    values = STREAMS[kind](np.random.default_rng(0), 3000)
    density, sizes = learn(values)
    assert oracle.moment_match(components(density)) == pytest.approx(
        (1, values.mean(), values.var())
    )
    assert max(sizes) < MOST_GROUPS


@pytest.mark.parametrize("forgetting", [1e-300, 0.5, 0.99])
def test_forgetting_ends_on_a_constant_run(forgetting):
    density, _ = learn([-3, 8, 1, *[5] * 8000], forgetting)
    assert oracle.moment_match(components(density)) == pytest.approx((1, 5, 0), abs=1e-9)
    assert bandwidth(density) == 1e-10


def test_a_full_mixture_is_compressed_whatever_its_limit():
    density, _ = learn([0])
    density["limit"] = 1000
    work = np.zeros(1, WORKSPACE)[0]
    for x in range(1, CAPACITY):
        add(density, float(x), 1.0, work)
    assert density["size"] <= MOST_GROUPS
    assert oracle.moment_match(components(density))[1] == pytest.approx((CAPACITY - 1) / 2)


def test_vectorised_exp2_and_log2_are_accurate():
    exponents = np.concatenate([np.linspace(-999, 1000, 2001), np.linspace(-1, 1, 2001)]) + 1e-3
    powers = np.exp2(exponents)
    np.testing.assert_allclose([exp2(x) for x in exponents], powers, rtol=1e-15)
    np.testing.assert_allclose([log2(x) for x in powers], np.log2(powers), rtol=1e-15)
    assert exp2(-np.inf) == 2.0**-1000
