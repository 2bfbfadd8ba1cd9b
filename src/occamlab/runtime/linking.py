"""Compile a kernel and all that it calls as one unit.

numba optimises each function, makes machine code of it and wraps it for Python, and then does the
first two again inside each of its callers. Here a function that compiled code calls is only
translated to LLVM code. The kernel that Python calls gathers those, and optimises them once.
"""

import gc
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite.binding import Linkage
from numba import types
from numba.core import codegen, compiler, registry

#: How the symbols of compiled Python functions start.
_MANGLED = "_ZN"


def dispatcher_for(function: Callable[..., Any], forceinline: bool = False, **options: Any) -> Any:
    """What ``numba.njit(**options)(function)`` gives, but quicker to compile."""
    options |= {"nopython": True, "no_cfunc_wrapper": True}
    kernel = _Kernel(function, targetoptions=options, pipeline_class=_KernelCompiler)
    pipeline = _InlinedCompiler if forceinline else _CalleeCompiler
    kernel.callee = _Callee(function, targetoptions=options, pipeline_class=pipeline)
    return kernel


_Dispatcher: Any = registry.CPUDispatcher


class _Kernel(_Dispatcher):
    @property
    def _numba_type_(self) -> Any:
        """What compiled code sees in its place."""
        return types.Dispatcher(self.callee)


class _Callee(_Dispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """One version serves every constant that is passed."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, result: Any) -> None:
        # numba finds a callee's code by its entry point, so each needs one of its own.
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """As numba does, except that it also builds a pipeline for each mere declaration."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _CalleeLibrary(_Library):
    is_arithmetic = False

    def _optimize_final_module(self) -> None:
        """A loop vectorises only if the arithmetic that it calls has been unrolled before."""
        if self.is_arithmetic:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """A private function's arguments may be rearranged, and it goes once it is inlined."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith(_MANGLED):
                function.linkage = Linkage.internal
                # Under its old name it would hide the copy in a function that numba compiles.
                function.name = f"private.{function.name}"
        super()._optimize_final_module()


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        _say_why_we_wait()
        # Compiling makes millions of objects, and searching them for cycles takes a fifth of it.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


@cache
def _say_why_we_wait() -> None:
    logging.getLogger("occamlab").warning(
        "occamlab is compiling its loops for this processor. That takes some seconds, and the "
        "result is kept for later runs."
    )


class _CalleeCompiler(compiler.Compiler):
    is_inlined = False

    def define_pipelines(self) -> Any:
        # Flags that were set any earlier would get their own versions of min, np.empty and so on.
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.flags.forceinline = self.is_inlined
        state.library = _CalleeLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        takes_numbers = all(isinstance(kind, types.Number) for kind in state.args)
        state.library.is_arithmetic = self.is_inlined and takes_numbers
        return super().define_pipelines()


class _InlinedCompiler(_CalleeCompiler):
    is_inlined = True
