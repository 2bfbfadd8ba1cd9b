"""The field's baselines as their definitions read: a full distance matrix, and no bookkeeping."""

from collections import Counter
from fractions import Fraction

import numpy as np

from tests.reduction.oracle import Oracle


class BaselineOracle(Oracle):
    """``to_rows`` gives the distances from a new row to the rows of ``X``."""

    def __init__(self, distances, y, k, generator, X=None, nominal=(), to_rows=None):
        super().__init__(distances, y, k)
        self.generator, self.X, self.nominal, self.to_rows = generator, X, nominal, to_rows

    def of_class(self, label, S):
        return {row for row in S if self.y[row] == label}

    def n_right(self, S, k=None):
        return sum(self.right(row, S, k, [row]) for row in self.T)

    def nearest_enemy(self, row, S):
        return self.nearest(row, S - self.of_class(self.y[row], S), 1)

    def local_sets(self, S):
        def local_set(row):
            radius = min(self.distances[row, self.nearest_enemy(row, S)], default=np.inf)
            return {other for other in S - {row} if self.distances[row, other] < radius}

        sets = {row: local_set(row) for row in S}
        return sets, Counter(row for held in sets.values() for row in held)

    def ICF(self):
        S = self.edit(set(self.T), [self.k])
        while True:
            sets, reach = self.local_sets(S)
            leaving = {row for row in S if len(sets[row]) > reach[row]}
            if not leaving:
                return S
            S = S - leaving

    def LSSm(self):
        T = set(self.T)
        _, reach = self.local_sets(T)
        named = Counter(enemy for row in T for enemy in self.nearest_enemy(row, T))
        return {row for row in T if reach[row] >= named[row]} or T

    def LSBo(self):
        sets, _ = self.local_sets(self.LSSm())
        S = set()
        for row in sorted(sets, key=lambda row: (len(sets[row]), row)):
            if not sets[row] & S:
                S.add(row)
        return S

    def central_row(self, label):
        rows = sorted(self.of_class(label, self.T))
        centre = []
        for column, values in enumerate(self.X[rows].T):
            known = values[~np.isnan(values)].tolist()
            if not known:
                centre.append(np.nan)
            elif column in self.nominal:
                centre.append(max(known, key=known.count))
            else:
                centre.append(np.cumsum(known)[-1] / len(known))
        distances = self.to_rows(np.array(centre))
        return min(rows, key=lambda row: (distances[row], -row))

    def FCNN(self):
        S, owner = set(), {}
        joining = {self.central_row(label) for label in set(self.y)}
        while joining:
            S |= joining
            wrong = {member: [] for member in S}
            for row in set(self.T) - S:
                (new,) = self.nearest(row, joining, 1)
                if row not in owner or self.distances[row, new] < self.distances[row, owner[row]]:
                    owner[row] = new
                if self.y[owner[row]] != self.y[row]:
                    wrong[owner[row]].append((self.distances[row, owner[row]], -row))
            joining = {-min(rows)[1] for rows in wrong.values() if rows}
        return S

    def hit_miss_step(self, S):
        classes = {label: self.of_class(label, S) for label in {self.y[row] for row in S}}
        hits, misses = Counter(), Counter()
        for row in S:
            for label, rows in classes.items():
                (hits if label == self.y[row] else misses).update(self.nearest(row, rows, 1, [row]))
        kept = set()
        for rows in classes.values():
            w = Fraction(len(rows), len(S))
            pointed_at = {row for row in rows if hits[row] + misses[row]}
            marked = {r for r in rows if w * misses[r] + Fraction(1, 10) > (1 - w) * hits[r]}
            if len(rows - marked) < 4:
                marked -= pointed_at
            if len(classes) > 3:
                marked -= {row for row in pointed_at if misses[row] < len(classes) / 2}
            kept |= rows - {row for row in marked if hits[row] < len(rows) / 4}
        return kept

    def HMNEI(self):
        S = self.hit_miss_step(set(self.T)) or set(self.T)
        while True:
            after = self.hit_miss_step(S)
            if after in (S, set()) or self.n_right(after, 1) < self.n_right(S, 1):
                return S
            S = after

    def RandomSubset(self, size):
        """Each further row goes to the class that has most rows for those that it has kept."""
        shuffled = self.generator.permutation(len(self.y)).tolist()
        rows = [[row for row in shuffled if self.y[row] == c] for c in sorted(set(self.y))]
        counts = [1] * len(rows)
        while sum(counts) < size:
            counts[
                np.argmin([(n + 0.5) / len(of) for n, of in zip(counts, rows, strict=True)])
            ] += 1
        return {row for count, of in zip(counts, rows, strict=True) for row in of[:count]}

    def RMHC(self, size, n_swaps):
        members = sorted(self.RandomSubset(size))
        others = sorted(set(self.T) - set(members))
        if not others:
            return set(members)
        for a, b in self.generator.integers([len(members), len(others)], size=(n_swaps, 2)):
            if self.n_right({*members, others[b]} - {members[a]}) > self.n_right(set(members)):
                members[a], others[b] = others[b], members[a]
        return set(members)

    def local_search(self, S, threshold):
        """The subset after it, and the share of an evaluation that it cost."""
        order, cost = np.array(sorted(S)), Fraction()
        self.generator.shuffle(order)
        for member in order.tolist():
            if len(S) > 1:
                associates = [r for r in self.T if member in self.nearest(r, S, without=[r])]
                cost += Fraction(len(associates), len(self.T))
                if self.n_right(S - {member}) - self.n_right(S) >= threshold:
                    S = S - {member}
        return S, cost

    def SSMA(self, population_size, n_evaluations, mutation_rate):
        draw, n = self.generator, len(self.T)

        def fitness(S):
            return (Fraction(self.n_right(S), n) + Fraction(n - len(S), n)) / 2

        def mutated(S):
            count = draw.binomial(n, mutation_rate)
            return S ^ set(draw.choice(n, count, replace=False).tolist()) if count else S

        bits = draw.random((population_size, n)) < 0.5
        population = [set(np.flatnonzero(each).tolist() or self.T) for each in bits]
        scores = [fitness(S) for S in population]
        spent, threshold, stalled = population_size, 0, {+1: 0, -1: 0}
        while spent < n_evaluations:
            best = population[np.argmax(scores)]
            pairs = draw.integers(population_size, size=(2, 2))
            parents = [population[max(pair, key=scores.__getitem__)] for pair in pairs]
            crossed = {row for row in sorted(parents[0] ^ parents[1]) if draw.random() < 0.5}
            for parent in parents:
                child, worst = mutated(parent ^ crossed), np.argmin(scores)
                spent += 1
                if child and (fitness(child) > scores[worst] or draw.random() < 1 / 16):
                    child, cost = self.local_search(child, threshold)
                    spent += cost
                if child and fitness(child) > scores[worst]:
                    population[worst], scores[worst] = child, fitness(child)
            now = population[np.argmax(scores)]
            gains = {+1: self.n_right(now) > self.n_right(best), -1: len(now) < len(best)}
            for change, has_gained in gains.items():
                stalled[change] = 0 if has_gained else stalled[change] + 1
                if stalled[change] == 10:
                    threshold, stalled[change] = threshold + change, 0
        return population[np.argmax(scores)]
