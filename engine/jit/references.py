"""A named tuple that compiled code holds by its address.

numba would pass all the fields of all its arrays, one by one, to every method, which is slow to compile.
"""

import hashlib
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target, self.instance_class = target, target.instance_class
        digest = hashlib.sha256(target.name.encode()).hexdigest()[:12]
        super().__init__(f"{self.instance_class.__name__}_{digest}")

    def field(self, name: str) -> Any:
        return by_reference(self.target[self.target.fields.index(name)])


def by_reference(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Reference) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, kind: Reference, address: Any, name: str) -> Any:
    whole = builder.bitcast(address, context.get_value_type(kind.target).as_pointer())
    part = cgutils.gep_inbounds(builder, whole, 0, kind.target.fields.index(name))
    return (
        builder.bitcast(part, address.type) if isinstance(kind.field(name), Reference) else builder.load(part)
    )


def _store(c: Any, kind: Any, value: Any, address: Any) -> None:
    """The caller has made sure of each kind, so nothing can fail."""
    if isinstance(kind, types.BaseTuple):
        for i, part in enumerate(kind):
            _store(c, part, c.pyapi.tuple_getitem(value, i), cgutils.gep_inbounds(c.builder, address, 0, i))
    elif isinstance(kind, types.Array):
        c.pyapi.numba_array_adaptor(value, c.builder.bitcast(address, cgutils.voidptr_t))
    else:
        c.builder.store(c.unbox(kind, value).value, address)


@unbox(Reference)
def _unbox(kind: Reference, value: Any, c: Any) -> Any:
    address = cgutils.alloca_once(c.builder, c.context.get_value_type(kind.target))
    _store(c, kind.target, value, address)
    return NativeValue(c.builder.bitcast(address, cgutils.voidptr_t))
