"""All that rests on numba's internals: compiling a kernel as one unit, and tuples by reference.

numba optimises each function, makes machine code of it and wraps it for Python, and then does the
first two again inside each of its callers. Here a function that compiled code calls is only
translated to LLVM code. The kernel that Python calls gathers those, and optimises them once.

numba also passes a tuple of thirty arrays as some 250 numbers, at every call. Writing and then
optimising that code would take most of the time of a compilation, so here it passes an address.
"""

import gc
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from llvmlite.binding import Linkage
from numba import types
from numba.core import cgutils, codegen, compiler, registry
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Kind = TypeVar("Kind", bound=type)
_Dispatcher: Any = registry.CPUDispatcher
#: How the symbols of compiled Python functions start.
_MANGLED = "_ZN"


def dispatcher_for(function: Callable[..., Any], forceinline: bool = False, **options: Any) -> Any:
    """What ``numba.njit(**options)(function)`` gives, but quicker to compile."""
    options |= {"nopython": True, "no_cfunc_wrapper": True}
    kernel = _Kernel(function, targetoptions=options, pipeline_class=_KernelCompiler)
    pipeline = _InlinedCompiler if forceinline else _CalleeCompiler
    kernel.callee = _Callee(function, targetoptions=options, pipeline_class=pipeline)
    return kernel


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


def by_reference(kind: Kind) -> Kind:
    """Mark a named tuple that Python makes. Compiled code can read its fields, by name only.

    It borrows the arrays for the length of a call, so a kernel must not return a part of one.
    """
    plain_type = typeof_impl.dispatch(tuple)
    typeof_impl.register(kind)(lambda value, context: _Reference(plain_type(value, context)))
    return kind


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target}")

    @property
    def mangling_args(self) -> Any:
        return self.target.instance_class.__name__, ()


@register_model(_Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


@unbox(_Reference)
def _from_python(kind: Any, value: Any, c: Any) -> Any:
    """The fields lie on the stack of the kernel's wrapper, for as long as the call lasts."""
    builder = c.builder
    borrowing = c.context.subtarget(enable_nrt=False).get_python_api(builder)
    fields = cgutils.alloca_once(builder, c.context.get_value_type(kind.target))
    for position, field_kind in enumerate(kind.target):
        item = c.pyapi.tuple_getitem(value, position)
        field = cgutils.gep_inbounds(builder, fields, 0, position)
        # The call's types have been checked, so neither can fail.
        if isinstance(field_kind, types.Array):
            borrowing.numba_array_adaptor(item, builder.bitcast(field, cgutils.voidptr_t))
        else:
            builder.store(c.unbox(field_kind, item).value, field)
    return NativeValue(builder.bitcast(fields, cgutils.voidptr_t))


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: Any, name: str) -> Any:  # type: ignore[override]
        return dict(zip(kind.target.fields, kind.target, strict=True)).get(name)


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, kind: Any, address: Any, name: str) -> Any:
    fields = builder.bitcast(address, context.get_value_type(kind.target).as_pointer())
    field = builder.load(cgutils.gep_inbounds(builder, fields, 0, kind.target.fields.index(name)))
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return field
