"""Named tuples that compiled code passes by reference.

numba passes a tuple of thirty arrays as some 250 numbers, at every call. Writing and then
optimising that code would take most of the time of a compilation.
"""

from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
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
