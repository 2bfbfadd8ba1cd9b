"""The package's compiler, and arithmetic that the kernels need in a form that vectorises."""

import math

import numpy as np

from occamlab.runtime.compilation import compiler

_PACKAGE = "occamlab.gmdl"
kernel = compiler(_PACKAGE, no_cfunc_wrapper=True)
# Merged into its caller, so that the loop around it can run in vector registers.
inlined = compiler(_PACKAGE, no_cfunc_wrapper=True, forceinline=True)
_fused = compiler(_PACKAGE, no_cfunc_wrapper=True, forceinline=True, fastmath={"contract"})
# These kernels allocate nothing, so they need not count references to arrays.
bare = compiler(_PACKAGE, _nrt=False)
bare_inlined = compiler(_PACKAGE, _nrt=False, forceinline=True)

HUGE = 1e100
_LEAST_EXPONENT = -1000.0
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023
# Adding this rounds to an integer, and leaves that integer, biased, in the sum's low bits.
_ROUNDER = 1.5 * 2.0**_MANTISSA_BITS + _EXPONENT_BIAS
_TAYLOR = np.array([math.log(2) ** n / math.factorial(n) for n in range(14)])
_ARTANH = np.array([2 / math.log(2) / n for n in range(1, 21, 2)])


@_fused
def exp2(x: float) -> float:
    """2^x to double precision, for x up to 1023, and never less than 2^-1000."""
    x = max(x, _LEAST_EXPONENT)
    rounded = x + _ROUNDER
    fraction = x - (rounded - _ROUNDER)
    square = fraction * fraction
    even, odd = _TAYLOR[12], _TAYLOR[13]
    for n in range(10, -1, -2):
        even = even * square + _TAYLOR[n]
        odd = odd * square + _TAYLOR[n + 1]
    power = np.int64(np.float64(rounded).view(np.int64) << _MANTISSA_BITS).view(np.float64)
    return (odd * fraction + even) * power


@_fused
def log2(x: float) -> float:
    """log₂ x to double precision, for a normal, positive x."""
    exponent = floor_log2(x * math.sqrt(2))
    near_one = np.int64(np.float64(x).view(np.int64) - (exponent << _MANTISSA_BITS))
    ratio = (near_one.view(np.float64) - 1) / (near_one.view(np.float64) + 1)
    series = 0.0
    for n in range(len(_ARTANH) - 1, -1, -1):
        series = series * (ratio * ratio) + _ARTANH[n]
    return exponent + ratio * series


@inlined
def floor_log2(x: float) -> int:
    """The binary exponent of a positive number; -1023 for zero and subnormals."""
    return int(np.float64(x).view(np.int64) >> _MANTISSA_BITS) - _EXPONENT_BIAS


@inlined
def soft_clip(x: float) -> float:
    """Put magnitudes beyond HUGE on a logarithmic scale: they keep their order, and can square."""
    if abs(x) > HUGE:
        return math.copysign(HUGE * (1 + math.log(abs(x) / HUGE)), x)
    return x


@inlined
def steps_from(origin: float, half_step: float, x: float, bits: int) -> float:
    """(x − origin) / step, rounded to so many bits. Halves are used, since a step could overflow.

    A change of units alters the last bits, which would break ties otherwise.
    """
    steps = (x / 2 - origin / 2) / half_step
    steps = soft_clip(math.copysign(HUGE**3, steps) if math.isinf(steps) else steps)
    scaled = steps * ((1 << (_MANTISSA_BITS + 1 - bits)) + 1)  # Veltkamp's splitting.
    return scaled - (scaled - steps)
