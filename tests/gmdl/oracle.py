"""GMDL of docs/reference/gmdl-definitions.md. A Gaussian is (weight, mean, variance)."""

import math

import numpy as np


def moment_match(gaussians):
    total = sum(w for w, _, _ in gaussians)
    origin = gaussians[0][1]
    mean = origin + sum(w * (m - origin) for w, m, _ in gaussians) / total
    return total, mean, sum(w * (v + (m - mean) ** 2) for w, m, v in gaussians) / total


def widened(gaussians, h):
    return [(w, m, v + h) for w, m, v in gaussians]


def scaled(gaussians, factor):
    return [(w * factor, m, v) for w, m, v in gaussians]


def halves(mean, variance):
    return [(0.5, mean + sign * math.sqrt(variance) / 2, 0.75 * variance) for sign in (1, -1)]


def pdf(gaussians, x):
    return sum(
        w * math.exp(-((x - m) ** 2) / (2 * v)) / math.sqrt(2 * math.pi * v)
        for w, m, v in gaussians
    )


def error(gaussians, single):
    total = 0
    for w, m, v in [*gaussians, single]:
        for share, side in ((2 / 3, 0), (1 / 6, 1), (1 / 6, -1)):
            x = m + side * math.sqrt(3 * v)
            p, q = pdf(gaussians, x), pdf([single], x)
            total += w * share * (math.sqrt(p) - math.sqrt(q)) ** 2 / (p + q)
    return math.sqrt(total / 2)


def split(gaussians, b, start_variance):
    """Two lists of positions."""
    if len(gaussians) == 2:
        return [0], [1]
    centres, sides = halves(moment_match(gaussians)[1], start_variance), None
    for _ in range(20):
        new = ([], [])
        for i, (_, mean, v) in enumerate(gaussians):
            first, second = ((u + (m - mean) ** 2) / (v + b) - math.log(u) for _, m, u in centres)
            new[first > second].append(i)
        if not new[0]:
            return [0], new[1][1:]
        if not new[1]:
            return new[0][1:], [0]
        if new == sides:
            break
        sides = new
        centres = widened([moment_match([gaussians[i] for i in side]) for side in sides], b)
    return sides


class Density:
    def __init__(self, forgetting=1):
        self.forgetting, self.count, self.limit, self.n_values = forgetting, 0, 3, 0
        self.components, self.details, self.widening = [], [], None

    def add(self, x):
        self.n_values += 1
        self.count = self.forgetting * self.count + 1
        self.components = [*scaled(self.components, 1 - 1 / self.count), (1 / self.count, x, 0)]
        self.details.append([(1, x, 0)])
        self.widening = None
        if len(self.components) > self.limit:
            h = self.bandwidth()
            self.revive(h)
            self.merge(self.group(h), h)
            n = len(self.components)
            self.limit *= 1.5 if n > self.limit else 0.6 if n < self.limit / 2 else 1
            self.widening = h / 8 if n < 3 else None

    def bandwidth(self):
        variance = moment_match(self.components)[2]
        if variance <= 1e-20:
            return 1e-10
        pilot, roughness = variance * (4 / (3 * self.count)) ** 0.4, 0
        for w1, m1, v1 in self.components:
            for w2, m2, v2 in self.components:
                s = pilot + v1 + v2
                q = (m1 - m2) ** 2 / s
                roughness += pdf([(w1 * w2, m1, s)], m2) * (3 - 6 * q + q * q) / s**2
        return max((2 * math.sqrt(math.pi) * self.count * roughness) ** -0.4, 1e-10)

    def revive(self, h):
        for i, (w, m, v) in enumerate(self.components):  # Takes in those appended meanwhile.
            parts = scaled(self.details[i], w)
            if len(parts) == 2 and error(widened(parts, h), (w, m, v + h)) > 0.1:
                details = [halves(m, v) if v > 1e-12 else [(1, m, v)] for _, m, v in parts]
                self.components[i], self.details[i] = parts[0], details[0]
                self.components.append(parts[1])
                self.details.append(details[1])

    def group(self, h):
        def group_error(group, match_widening):
            members = [self.components[i] for i in group]
            w, m, v = moment_match(members)
            if len(group) == 1 or v <= 1e-20:
                return 0
            return error(widened(members, h), (w, m, v + match_widening))

        groups = [list(range(len(self.components)))]
        errors = [group_error(groups[0], 0)]
        while max(errors) > 0.1:
            worst = errors.index(max(errors))
            members = [self.components[i] for i in groups[worst]]
            sides = split(members, h, moment_match(members)[2])
            first, second = ([groups[worst][i] for i in side] for side in sides)
            groups[worst], errors[worst] = first, group_error(first, h)
            groups.append(second)
            errors.append(group_error(second, h))
        return groups

    def merge(self, groups, h):
        details = []
        for group in groups:
            pool = [part for i in group for part in scaled(self.details[i], self.components[i][0])]
            total, _, variance = moment_match(pool)
            if len(pool) > 1:
                sides = split(pool, h / 8, variance + h / 8)
                pool = [moment_match([pool[i] for i in side]) for side in sides]
            details.append(scaled(pool, 1 / total))
        self.components = [moment_match([self.components[i] for i in group]) for group in groups]
        self.details = details

    def __call__(self, x):
        return pdf(widened(self.components, self.widening or self.bandwidth()), x)


class Classifier:
    """Without the noise rule, and with the default beta, omega, momentum and min_weight."""

    def __init__(self, n_features, tau=0, forgetting=1, learning_rate=0.001):
        self.tau, self.forgetting, self.learning_rate = tau, forgetting, learning_rate
        self.densities, self.rows = {}, {}
        self.theta, self.velocity = np.full(n_features, 1 - 1e-9), np.zeros(n_features)

    def learn(self, x, c, predicted=None):
        self.rows.setdefault(c, []).append(x)
        densities = self.densities.setdefault(c, [Density(self.forgetting) for _ in x])
        for density, value in zip(densities, x, strict=True):
            if not math.isnan(value):
                density.add(float(value))
        if predicted is not None:
            lengths = self.lengths(x)
            share = lengths[predicted] / sum(lengths.values())
            gradient = self.bits(x, predicted) ** self.theta * np.log(self.theta)
            gradient *= (1 - share) * ((predicted == c) - share)
            self.velocity = 0.9 * self.velocity - self.learning_rate * gradient
            self.theta = np.clip(self.theta - self.velocity, 0.9, 1 - 1e-9)

    def bits(self, x, c):
        def cost(i):
            if math.isnan(x[i]) or any(d[i].n_values == 0 for d in self.densities.values()):
                return 0
            if self.densities[c][i].n_values < 2:
                return 32
            p = self.densities[c][i](x[i])
            return min(math.ceil(-math.log2(min(p, 1))), 1074) if p else 1074

        return np.array([cost(i) for i in range(len(x))], float)

    def distance(self, x, c):
        filled = []
        first_values = [
            next((v for v in col if v == v), np.nan) for col in np.array(self.rows[c]).T
        ]
        for row in self.rows[c]:
            filled.append(np.where(np.isnan(row), np.mean(filled or [first_values], axis=0), row))
        mean = np.mean(filled, axis=0)
        centred, deviation = np.nan_to_num(filled - mean), np.nan_to_num(x - mean)
        covariance = (centred.T @ centred + np.eye(len(x))) / len(filled)
        return math.sqrt(deviation @ np.linalg.solve(covariance, deviation))

    def lengths(self, x):
        classes = sorted(self.densities)
        distances = np.array([self.distance(x, c) if self.tau else 0 for c in classes])
        rescaled = (distances - distances.min()) / (np.ptp(distances) or 1)
        penalties = (-np.log2((1 - rescaled + 2.0**-32) / 2)) ** self.tau
        return {
            c: penalty * (self.bits(x, c) ** self.theta).sum()
            + math.floor(math.log2(1 + sum(len(d.components) for d in self.densities[c])))
            for c, penalty in zip(classes, penalties, strict=True)
        }
