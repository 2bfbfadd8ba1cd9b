"""The decorators of the compiled code in ``neighbors`` and ``reduction``.

None allows allocation. That spares the reference counting of every array at every call, which
would cost more than the calls' own work.
"""

from functools import partial

from occamlab.runtime.compilation import compiler

_compiler = partial(compiler, "occamlab.neighbors", "occamlab.reduction", _nrt=False)

#: Called from Python.
kernel = _compiler()
#: Called from compiled code, and copied into each caller.
step = _compiler(forceinline=True)
#: The same, but too long to be copied.
long_step = _compiler()
#: A long step whose sum may be taken in any order, and so in parallel.
unordered_sum = _compiler(fastmath={"reassoc", "nsz"})
