"""The decorators of the compiled code in ``neighbors`` and ``reduction``.

Neither allows allocation. That spares the reference counting of every array in a named tuple
at every call, which would cost more than the calls' own work.
"""

from functools import partial

from occamlab.runtime.compilation import compiler

_compiler = partial(
    compiler, "occamlab.neighbors", "occamlab.reduction", _nrt=False, no_cfunc_wrapper=True
)

#: Called from Python.
kernel = _compiler()
#: Called from compiled code only.
step = _compiler(no_cpython_wrapper=True, forceinline=True)
#: The same, but too long to be copied into each caller.
long_step = _compiler(no_cpython_wrapper=True)
#: A long step whose sum may be taken in any order, and so in parallel.
unordered_sum = _compiler(no_cpython_wrapper=True, fastmath={"reassoc", "nsz"})
