"""The refined classifier of docs/reference/gmdl-definitions.md, slowly and without compiled code.

It takes one block of covariances, and a stream that has no feedback.
"""

import math
from collections import Counter, defaultdict

import numpy as np
from scipy.special import log_softmax
from scipy.stats import cauchy, multivariate_t

from tests.gmdl.oracle import Density, pdf, widened

FIRST_WEIGHTS = {
    **{"prior": 0.1, "densities": 0.05, "prototype": 0.15, "pooled": 0.15, "additive": 0.35},
    **{"nearest": 0.28, "neighbors": 0.45, "whitened": 0.15},
    **{"recent": 0, "trend": 0, "previous": 0},
}
PULLS = np.array([12] * 8 + [80, 80, 12])


def is_missing(x):
    return x != x


def trimmed(values):
    others = len(values) - 1
    n = max(int(0.04 * others), min(others // 4, 2))
    return values[n], values[others - n]


class Scale:
    """A numeric column. Values keep their own units, which must make no difference."""

    def __init__(self):
        self.first_width = self.spread = 0

    def measure(self, values):
        """Return whether the column starts anew."""
        values = sorted(x for x in values if not is_missing(x))
        distinct = sorted(set(values))
        if len(distinct) < 2:
            return False
        self.low, self.high = trimmed(distinct)
        if len(distinct) < 5 and len(set(trimmed(values))) == 2:
            self.low, self.high = trimmed(values)
        width = self.high - self.low
        is_new = not self.first_width or abs(math.log(width / self.first_width)) >= 2
        self.first_width = width if is_new else self.first_width
        return is_new

    def clipped(self, x):
        if is_missing(x) or not self.first_width:
            return math.nan
        width = self.high - self.low
        inside = min(max(x, self.low - width), self.high + width)
        excess = width * min(math.log1p(abs(x - inside) / width), 3)
        return inside + math.copysign(excess, x - inside)

    def coordinate(self, x):
        if is_missing(x) or not self.spread:
            return math.nan
        x, deviation, rank = self.clipped(x), math.sqrt(self.variance), 0
        for low, high in zip(self.quantiles, self.quantiles[1:], strict=False):
            rank += np.clip((x - (low + high) / 2) / (high - low + 0.05 * deviation), -0.5, 0.5)
        return ((x - self.mean) / deviation + math.sqrt(12) * rank / 16) / 2


class Moments:
    """Of one class. A missing value stands at the mean so far."""

    def __init__(self, vectors, weights, size):
        self.counts, self.means, self.scatter = (
            np.zeros(size),
            np.zeros(size),
            np.zeros((size,) * 2),
        )
        for vector, weight in zip(vectors, weights, strict=True):
            self.add(vector, weight)

    def add(self, vector, weight):
        known, deviation = ~np.isnan(vector), np.zeros(len(vector))
        self.counts[known] += weight
        step, share = (vector - self.means)[known], weight / self.counts[known]
        self.means[known] += share * step
        deviation[known] = step * np.sqrt(weight * (1 - share))
        self.scatter += np.outer(deviation, deviation)


class Classifier:
    def __init__(self, n_columns, nominal, memory):
        self.memory, self.columns = memory, range(n_columns)
        self.scales = {j: Scale() for j in self.columns if j not in nominal}
        self.counts, self.levels, self.indicators = Counter(), Counter(), []
        self.densities, self.widenings = defaultdict(Density), {}
        self.remembered, self.past, self.due, self.has_returned = [], [], 1, False
        self.weights = self.first_weights = np.array(list(FIRST_WEIGHTS.values()))
        self.curvature = np.zeros((11, 11))
        self.log_weights, self.effects, self.trends, self.squares = (
            defaultdict(float) for _ in range(4)
        )
        self.moments, self.shapes, self.varies = {}, {}, np.zeros(0, bool)

    # The forms of a row

    def vector(self, row):
        numbers = [scale.clipped(row[j]) for j, scale in self.scales.items()]
        indicators = [float(row[j] == level) for j, level in self.indicators]
        return np.array(numbers + indicators)[: len(self.varies)]

    def point(self, row):
        return [self.scales[j].coordinate(x) if j in self.scales else x for j, x in enumerate(row)]

    def whitened(self, row):
        if not self.varies.any():
            return np.zeros(1)
        deviation = np.nan_to_num(self.vector(row) - self.centre)[self.varies]
        factor = np.linalg.cholesky(self.pooled[np.ix_(self.varies, self.varies)])
        return np.linalg.solve(factor, deviation)

    def telling(self, point):
        return [
            j
            for j, x in enumerate(point)
            if not is_missing(x)
            and (j in self.scales or any(self.levels[c, j, x] for c in self.counts))
        ]

    # Lengths, in nats

    def part(self, j, x, other):
        if j not in self.scales:
            return 1.25 * (x != other)
        return min(max(abs(x), 1) if is_missing(other) else abs(x - other), 3)

    def distances(self, point):
        weights = {j: math.exp(self.log_weights[j]) for j in self.telling(point)}
        return np.array(
            [
                sum(
                    w * (self.part(j, point[j], kept["point"][j]) + 0.01)
                    for j, w in weights.items()
                )
                or 1
                for kept in self.remembered
            ]
        )

    def nearest(self, distances, last=None):
        pairs = list(zip(distances, self.remembered, strict=True))[-(last or len(distances)) :]
        least = [
            min((d for d, kept in pairs if kept["label"] == c), default=math.inf)
            for c in sorted(self.counts)
        ]
        return 4 * np.minimum(np.log(np.array(least) / min(least)), 2)

    def neighbors(self, distances):
        order = sorted(range(len(distances)), key=lambda i: (distances[i], -i))[:24]
        return [self.remembered[i] for i in order], distances[order]

    def terms(self, j, x):
        """Pairs of a term and its value. The first is in the trend too."""
        if j not in self.scales:
            return [((j, x), 1)]
        return [((j, "slope"), x), ((j, int(np.clip(2 * x + 4.5, 0, 8))), 1)]

    def density_length(self, c, j, x):
        if j not in self.scales:
            known = Counter()
            for (label, column, _), count in self.levels.items():
                known[label] += count * (column == j)
            share = sum(self.levels[label, j, x] for label in self.counts) / known.total()
            return -math.log((self.levels[c, j, x] + 2 * share) / (known[c] + 2))
        scale, density = self.scales[j], self.densities[c, j]
        x, escape = scale.clipped(x), 0.1 / (density.n_values + 0.1)
        own = pdf(widened(density.components, self.widenings[c, j]), x) if density.n_values else 0
        shared = cauchy.pdf(x, scale.mean, math.sqrt(scale.variance))
        return -math.log((1 - escape) * own + escape * shared)

    def student_length(self, c, vector, shapes):
        known = self.varies & ~np.isnan(vector)
        if not known.any():
            return 0
        mean = np.where(self.moments[c].counts > 0, self.moments[c].means, self.centre)
        shape = (1 + 1 / self.counts[c]) * shapes.get(c, self.pooled)[np.ix_(known, known)]
        return -multivariate_t(mean[known], shape, df=5).logpdf(vector[known])

    def codes(self, row):
        """Each code's lengths; and the same before the soft limit, for those that have one."""
        classes, point, vector = sorted(self.counts), self.point(row), self.vector(row)
        telling, distances = self.telling(point), self.distances(point)
        terms = [self.terms(j, point[j]) for j in telling]
        raw = {
            "densities": [sum(self.density_length(c, j, row[j]) for j in telling) for c in classes],
            "prototype": [self.student_length(c, vector, self.shapes) for c in classes],
            "pooled": [self.student_length(c, vector, {}) for c in classes],
            "additive": [
                -math.log(self.counts[c])
                - sum(self.effects[c, term] * x for pairs in terms for term, x in pairs)
                for c in classes
            ],
            "trend": [-sum(self.trends[c, term] * x for (term, x), *_ in terms) for c in classes],
        }
        raw = {name: -log_softmax(-np.array(lengths, float)) for name, lengths in raw.items()}
        neighbors, radii = self.neighbors(distances)
        votes = np.exp(-3 * (radii / radii[-1]) ** 2)
        shares = [votes @ [kept["label"] == c for kept in neighbors] / votes.sum() for c in classes]
        whitened, floor = self.whitened(row), 0.02 * math.sqrt(max(self.varies.sum(), 1))
        euclidean = [
            np.linalg.norm(kept["whitened"] - whitened) + floor for kept in self.remembered
        ]
        codes = {name: 3 * np.log1p(lengths / 3) for name, lengths in raw.items()} | {
            "prior": [-math.log(self.counts[c]) for c in classes],
            "nearest": self.nearest(distances),
            "neighbors": -np.log(np.array(shares) + 0.05),
            "whitened": self.nearest(euclidean),
            "recent": self.nearest(distances, last=64),
            "previous": [c != self.remembered[-1]["label"] for c in classes],
        }
        return np.array([codes[name] for name in FIRST_WEIGHTS], float), raw

    def lengths(self, row):
        """In bits."""
        return -log_softmax(-self.weights @ self.codes(row)[0]) / math.log(2)

    # Learning

    def learn(self, row, c):
        surprise = 1
        if c in self.counts:
            surprise = 1 - 2 ** -self.lengths(row)[sorted(self.counts).index(c)]
            self.has_returned |= c != self.remembered[-1]["label"]
            if self.has_returned:
                self.learn_from_errors(row, c)
        kept = {"row": row, "label": c, "surprise": surprise}
        self.remembered.append(kept | {"point": self.point(row), "whitened": self.whitened(row)})
        self.counts[c] += 1
        self.moments.setdefault(c, Moments([], [], len(self.varies))).add(self.vector(row), 1)
        for j, x in enumerate(row):
            if j in self.scales and not is_missing(self.scales[j].clipped(x)):
                self.densities[c, j].add(self.scales[j].clipped(x))
                self.widen(c, j)
            elif j not in self.scales and not is_missing(x):
                self.levels[c, j, x] += 1
                if (j, x) not in self.indicators:
                    self.indicators.append((j, x))
        if self.counts.total() == self.due:
            self.refresh()

    def widen(self, c, j):
        if n := self.densities[c, j].n_values:
            floor = self.scales[j].spread * (1 / n + 0.1 * self.counts.total() ** -0.4)
            self.widenings[c, j] = self.densities[c, j].bandwidth() + floor

    def step(self, key, gradient, rate, first):
        self.squares[key] = 0.999 * self.squares[key] + gradient**2
        return rate * gradient / math.sqrt(self.squares[key] + first)

    def learn_from_errors(self, row, c):
        (codes, raw), point, classes = self.codes(row), self.point(row), sorted(self.counts)
        truth, p = np.equal(classes, c), np.exp(log_softmax(-self.weights @ codes))
        self.curvature = 0.999 * self.curvature + codes @ (np.diag(p) - np.outer(p, p)) @ codes.T
        gradient = codes @ (truth - p) + 0.001 * PULLS * (self.weights - self.first_weights)
        self.weights = self.weights - np.linalg.solve(self.curvature + np.diag(PULLS), gradient)

        neighbors, radii = self.neighbors(self.distances(point))
        attention = radii**-5 / np.sum(radii**-5)
        is_friend = np.array([kept["label"] == c for kept in neighbors])
        telling = self.telling(point)
        for j in telling:
            parts = np.array(
                [self.part(j, point[j], kept["point"][j]) + 0.01 for kept in neighbors]
            )
            slopes = -5 * math.exp(self.log_weights[j]) * parts / radii  # Of each log attention.
            gain = attention @ (is_friend * (slopes - attention @ slopes))
            step = self.step(j, gain / (attention @ is_friend + 0.1), 0.4, 0.3)
            self.log_weights[j] = np.clip(0.9999 * self.log_weights[j] + step, -10, 10)

            terms = self.terms(j, point[j])
            for label, error in zip(classes, truth - np.exp(-raw["additive"]), strict=True):
                for term, x in terms:
                    self.effects[label, term] += self.step((label, term), error * x, 0.15, 1)
            for label, error in zip(classes, truth - np.exp(-raw["trend"]), strict=True):
                key, step = (label, terms[0][0]), 0.4 * error * terms[0][1] / len(telling) ** 0.5
                self.trends[key] = 0.998 * self.trends[key] + step

    def refresh(self):
        sizes = np.array([np.abs(kept["whitened"]).sum() ** 2 for kept in self.remembered])
        usual = 2 * np.median(sizes)
        for kept, size in zip(self.remembered, sizes, strict=True):
            kept["weight"] = usual / size if size > usual > 0 else 1
        for j, scale in self.scales.items():
            if scale.measure([kept["row"][j] for kept in self.remembered]):
                assert not self.past, "This oracle cannot forget a column's past."
                self.densities.update({(c, j): Density() for c in self.counts})
                for kept in self.remembered:
                    if not is_missing(kept["row"][j]):
                        self.densities[kept["label"], j].add(scale.clipped(kept["row"][j]))
        self.varies = np.zeros(len(self.scales) + len(self.indicators), bool)
        for kept in self.remembered:
            kept["vector"] = self.vector(kept["row"])
        self.reshape()
        interval = min(max(self.counts.total() // 8, 1), 512)
        self.due += interval
        self.forget()
        for kept in self.remembered:
            kept |= {"point": self.point(kept["row"]), "whitened": self.whitened(kept["row"])}
            kept["surprise"] *= 0.5 ** (interval / 7000)

    def reshape(self):
        for c in self.counts:
            own = [kept for kept in self.past + self.remembered if kept["label"] == c]
            vectors, weights = ([kept[key] for kept in own] for key in ("vector", "weight"))
            self.moments[c] = Moments(vectors, weights, len(self.varies))
        moments = self.moments.values()
        total = sum(m.counts for m in moments)
        self.centre = sum(m.counts * m.means for m in moments) / np.where(total, total, 1)
        within = sum(m.scatter.diagonal() for m in moments)
        between = sum(m.counts * (m.means - self.centre) ** 2 for m in moments)
        variance = (within + between) / np.maximum(total, 1)
        self.varies = variance > 1e-20
        spread = (within + variance) / (sum(np.maximum(m.counts - 1, 0) for m in moments) + 1)
        spread = (spread + 0.01 * variance) * self.varies

        scatters, freedom = {}, {}
        for c, m in self.moments.items():
            n_missing = np.maximum(m.counts.max() - np.maximum(m.counts, 1), 0)
            scatters[c], freedom[c] = (
                m.scatter + np.diag(n_missing * spread),
                max(m.counts.max() - 1, 0),
            )
        self.pooled = (sum(scatters.values()) + 10 * np.diag(spread)) / (sum(freedom.values()) + 10)
        self.shapes = {c: (scatters[c] + 3 * self.pooled) / (freedom[c] + 3) for c in scatters}

        for slot, (j, scale) in enumerate(self.scales.items()):
            scale.mean, scale.variance, scale.spread = (
                self.centre[slot],
                variance[slot],
                spread[slot],
            )
            values = sorted(
                x for kept in self.remembered if not is_missing(x := kept["vector"][slot])
            )
            if values:
                scale.quantiles = [values[int(k / 16 * (len(values) - 1) + 0.5)] for k in range(17)]
            for c in self.counts:
                self.widen(c, j)

    def forget(self):
        labels, share = [kept["label"] for kept in self.remembered], self.memory // 4

        def worth(i):
            is_latest = len(labels) - i <= share
            is_latest |= labels[i:].count(labels[i]) <= share // len(set(labels))
            return math.inf if is_latest else self.remembered[i]["surprise"]

        leaving = sorted(sorted(range(len(labels)), key=worth)[: -self.memory])
        self.past += [self.remembered[i] for i in leaving]
        self.remembered = [kept for i, kept in enumerate(self.remembered) if i not in leaving]
