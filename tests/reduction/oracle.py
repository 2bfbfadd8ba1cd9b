"""The 13 methods as their definitions read: a full distance matrix, and no bookkeeping."""

import math
from functools import cache

from tests.neighbors.oracle import nearest_first, vote


class Oracle:
    """Each method's name is a function that returns the kept rows."""

    def __init__(self, distances, y, k, ib3_seed=0):
        self.distances, self.y, self.k, self.ib3_seed = distances, y.tolist(), k, ib3_seed
        self.ranked = nearest_first(distances).tolist()
        self.T = range(len(y))

    def nearest(self, row, S, k=None, without=()):
        found = []
        for other in self.ranked[row]:
            if other in S and other not in without:
                found.append(other)
                if len(found) == (k or self.k):
                    break
        return found

    def right(self, row, S, k=None, without=()):
        return vote(self.y[other] for other in self.nearest(row, S, k, without)) == self.y[row]

    def far_first(self, S):
        def enemy_distance(row):
            enemies = (other for other in S if self.y[other] != self.y[row])
            return min((self.distances[row, other] for other in enemies), default=math.inf)

        return sorted(sorted(S), key=enemy_distance, reverse=True)

    def scan(self, S):
        S = set(S)
        for row in self.T:
            if row not in S and not self.right(row, S):
                S.add(row)
        return S

    def edit(self, S, sizes):
        return {row for row in S if all(self.right(row, S, k, [row]) for k in sizes)} or S

    def sweep(self, S, order, should_go):
        S = set(S)
        for row in order:
            if row in S and len(S) > 1 and should_go(row, S):
                S.remove(row)
        return S

    def passes_test(self, p, S, associates_from=None):
        rows = self.T if associates_from is None else associates_from
        associates = [row for row in rows if p in self.nearest(row, S, without=[row])]
        without_p = sum(self.right(row, S, without=[row, p]) for row in associates)
        return without_p >= sum(self.right(row, S, without=[row]) for row in associates)

    def filter_noise(self, should_go):
        return self.sweep(
            self.T, self.T, lambda p, S: not self.right(p, S, without=[p]) and should_go(p, S)
        )

    def peel(self, S):
        return self.sweep(S, self.far_first(S), self.passes_test)

    def KeepAll(self):
        return set(self.T)

    def InferredRNN(self):
        S = self.CNN()
        return self.sweep(
            S, sorted(S), lambda p, S: all(self.right(row, S - {p}) for row in self.T)
        )

    def InferredAllKNN(self):
        def has_friend(row):
            return any(self.y[one] == self.y[row] for one in self.nearest(row, self.T, 2, [row]))

        return set(filter(has_friend, self.T)) or set(self.T)

    def IB2(self):
        return self.scan(set())

    def CNN(self):
        return until_stable(self.scan, set())

    def RNN(self):
        def harmless(p, S):
            return all(self.right(row, S, without=[p]) for row in self.T if self.right(row, S))

        S = self.CNN()
        return self.sweep(S, sorted(S), harmless)

    def ENN(self):
        return self.edit(set(self.T), [self.k])

    def RENN(self):
        return until_stable(lambda S: self.edit(S, [self.k]), set(self.T))

    def AllKNN(self):
        return self.edit(set(self.T), range(1, self.k + 1))

    def DROP1(self):
        return self.sweep(self.T, self.T, lambda p, S: self.passes_test(p, S, associates_from=S))

    def DROP2(self):
        return self.peel(self.T)

    def DROP3(self):
        return self.peel(self.ENN())

    def DROP4(self):
        return self.peel(self.filter_noise(self.passes_test))

    def DROP5(self):
        order = self.far_first(self.T)
        S = self.sweep(self.T, order[::-1], self.passes_test)
        return until_stable(lambda S: self.sweep(S, order, self.passes_test), S)

    def DEL(self):
        n, C = len(self.T), len(set(self.y))

        @cache
        def cost(S):
            m, x = len(S), sum(not self.right(row, S) for row in self.T if row not in S)
            return F(m, n) + m * math.log2(C) + F(x, n - m) + x * math.log2(max(C - 1, 1))

        def no_dearer(p, S):
            return cost(frozenset(S - {p})) <= cost(frozenset(S)) + 1e-9

        S = self.filter_noise(no_dearer)
        order = self.far_first(S)
        return until_stable(lambda S: self.sweep(S, order, no_dearer), S)

    def IB3(self):
        S, hits, tries, seen = set(), {}, {}, []

        def interval_pair(member, z):
            share = wilson(seen.count(self.y[member]), len(seen), z)
            return wilson(hits[member], tries[member], z), share

        def acceptable(member):
            record, share = interval_pair(member, 0.9)
            return record[0] > share[1]

        def poor(member):
            record, share = interval_pair(member, 0.7)
            return record[1] < share[0]

        for t in self.T:
            older = sorted(S)
            chosen = self.nearest(t, set(filter(acceptable, S)))
            others = sorted(S - set(chosen), key=lambda member: ticket(self.ib3_seed, t, member))
            voters = self.nearest(t, {*chosen, *others[: self.k - len(chosen)]})
            if vote(self.y[voter] for voter in voters) != self.y[t]:
                S.add(t)
                hits[t] = tries[t] = 1
            seen.append(self.y[t])
            for member in older:
                if self.distances[t, member] <= self.distances[t, voters[-1]]:
                    tries[member] += 1
                    hits[member] += self.y[member] == self.y[t]
                    if poor(member) and len(S) > 1:
                        S.remove(member)
        return set(filter(acceptable, S)) or S


def until_stable(change, S):
    while (changed := change(S)) != S:
        S = changed
    return S


@cache
def F(a, b):
    value, total = sum(math.comb(b, j) for j in range(a + 1)), 0.0
    while (value := math.log2(value)) > 0:
        total += value
    return total


def wilson(successes, N, z):
    if N == 0:
        return 0, 1
    p = successes / N
    margin = z * math.sqrt(p * (1 - p) / N + z * z / (4 * N * N))
    return [(p + z * z / (2 * N) + side * margin) / (1 + z * z / N) for side in (-1, 1)]


def ticket(seed, row, member):
    """IB3's random numbers: the members with the lowest tickets are drawn."""
    return splitmix((splitmix(seed + row) + member) % 2**64)


def splitmix(x):
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31
