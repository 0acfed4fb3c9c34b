"""The memory of one call of a rule.

Its lists, sets and objects are carved one after another from a buffer on the stack, and then from
blocks of the heap. Nothing is freed until the call ends, so nothing counts references, and a small
list costs a few instructions. Every compiled function of an author's takes the `CallState` first.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import (
    intrinsic,
    lower_getattr,
    lower_setattr,
    models,
    register_model,
)

MAX_BYTES = 256 << 20
_STACK_BYTES = 16 << 10
_BLOCK_BYTES = 120 << 10  # just under the size for which the C library asks the system

WORD, BYTES = ir.IntType(64), cgutils.voidptr_t
NULL = BYTES(None)
# The free space, the chains of blocks and of borrowed references, and two counts.
_NEXT, _END, _BLOCKS, _BORROWED, _TAKEN, _ROUNDS = range(6)
_POOL = ir.LiteralStructType([BYTES] * 4 + [WORD] * 2)
_LINK = ir.LiteralStructType([BYTES, BYTES])


class CallState(types.Type):
    """A pointer to the call's pool of memory, and how deep its recursion is."""


RUN = CallState("run")


@register_model(CallState)
class _RunModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("pool", types.voidptr), ("depth", types.int64)])


def member(builder: Any, pointer: Any, layout: Any, index: int) -> Any:
    """The address of a member of the struct at `pointer`."""
    return cgutils.gep_inbounds(builder, builder.bitcast(pointer, layout.as_pointer()), 0, index)


def fail_if(context: Any, builder: Any, condition: Any) -> None:
    """No error of compiled rules is ever shown: Python repeats the call."""
    with builder.if_then(condition, likely=False):
        context.call_conv.return_user_exc(builder, RuntimeError, ())


def shared_function(builder: Any, name: str, returns: Any, *arguments: Any) -> tuple[Any, Any]:
    """A function that is never inlined, and a builder for its body unless it has one already."""
    kind = ir.FunctionType(returns, arguments)
    function = cgutils.get_or_insert_function(builder.module, kind, f"sparring_{name}")
    if not function.is_declaration:
        return function, None
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    return function, ir.IRBuilder(function.append_basic_block())


def _call_c(builder: Any, name: str, returns: Any, argument: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [argument])


def _from_new_block(caller: Any) -> Any:
    """`(pool, size)`: the memory, or null past the limit."""
    function, builder = shared_function(caller, "from_new_block", BYTES, BYTES, WORD)
    if builder:
        pool, size = function.args
        slots = [member(builder, pool, _POOL, index) for index in range(5)]
        room = builder.add(size, WORD(_BLOCK_BYTES))
        taken = builder.add(builder.load(slots[_TAKEN]), room)
        with builder.if_then(builder.icmp_unsigned(">", taken, WORD(MAX_BYTES))):
            builder.ret(NULL)
        block = _call_c(builder, "malloc", BYTES, room)
        with builder.if_then(cgutils.is_null(builder, block)):
            builder.ret(NULL)
        builder.store(builder.load(slots[_BLOCKS]), member(builder, block, _LINK, 0))
        start = builder.gep(block, [WORD(16)])
        values = builder.gep(start, [size]), builder.gep(block, [room]), block
        for index, value in zip((_NEXT, _END, _BLOCKS, _TAKEN), (*values, taken), strict=True):
            builder.store(value, slots[index])
        builder.ret(start)
    return function


def try_to_allocate(builder: Any, pool: Any, size: Any) -> Any:
    """`size` bytes, at most `MAX_BYTES`, with arbitrary contents; null past the limit."""
    size = builder.and_(builder.add(size, WORD(7)), WORD(-8))
    free = member(builder, pool, _POOL, _NEXT)
    start, end = builder.load(free), builder.load(member(builder, pool, _POOL, _END))
    following, result = builder.gep(start, [size]), cgutils.alloca_once_value(builder, start)
    with builder.if_else(builder.icmp_unsigned("<=", following, end), likely=True) as (fits, full):
        with fits:
            builder.store(following, free)
        with full:
            builder.store(builder.call(_from_new_block(builder), [pool, size]), result)
    return builder.load(result)


def allocate(context: Any, builder: Any, pool: Any, size: int) -> Any:
    memory = try_to_allocate(builder, pool, WORD(size))
    fail_if(context, builder, cgutils.is_null(builder, memory))
    return memory


def borrow(context: Any, builder: Any, pool: Any, kind: Any, value: Any) -> None:
    """Keep the arrays and strings in `value`, which Numba owns, alive until the call ends."""
    for _, owner in context.nrt.get_meminfos(builder, kind, value):
        with builder.if_then(cgutils.is_not_null(builder, owner)):
            link = allocate(context, builder, pool, 16)
            chain = member(builder, pool, _POOL, _BORROWED)
            builder.store(builder.load(chain), member(builder, link, _LINK, 0))
            builder.store(builder.bitcast(owner, BYTES), member(builder, link, _LINK, 1))
            builder.store(link, chain)
            context.nrt.incref(builder, types.MemInfoPointer(types.voidptr), owner)


def _release(context: Any, caller: Any) -> Any:
    """`(borrowed, blocks)`: gives up both chains."""
    function, builder = shared_function(caller, "release", ir.VoidType(), BYTES, BYTES)
    if builder:
        for chain, is_borrowed in zip(function.args, (True, False), strict=True):
            at = cgutils.alloca_once_value(builder, chain)
            test, step, done = (function.append_basic_block() for _ in range(3))
            builder.branch(test)
            builder.position_at_end(test)
            link = builder.load(at)
            builder.cbranch(cgutils.is_null(builder, link), done, step)
            builder.position_at_end(step)
            builder.store(builder.load(member(builder, link, _LINK, 0)), at)
            if is_borrowed:
                owner = builder.load(member(builder, link, _LINK, 1))
                context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), owner)
            else:
                _call_c(builder, "free", ir.VoidType(), link)
            builder.branch(test)
            builder.position_at_end(done)
        builder.ret_void()
    return function


def run_over(builder: Any, pool: Any) -> Any:
    return cgutils.pack_struct(builder, [pool, WORD(0)])


def open_pool(builder: Any) -> Any:
    """An empty pool. LLVM removes it from a rule that allocates nothing."""
    pool = builder.bitcast(cgutils.alloca_once(builder, _POOL), BYTES)
    start = builder.bitcast(
        cgutils.alloca_once(builder, ir.ArrayType(WORD, _STACK_BYTES // 8)), BYTES
    )
    values = start, builder.gep(start, [WORD(_STACK_BYTES)]), NULL, NULL, WORD(0), WORD(0)
    for index, value in enumerate(values):
        builder.store(value, member(builder, pool, _POOL, index))
    return pool


def close_pool(context: Any, builder: Any, pool: Any) -> None:
    chains = [builder.load(member(builder, pool, _POOL, index)) for index in (_BORROWED, _BLOCKS)]
    with builder.if_then(builder.or_(*(cgutils.is_not_null(builder, chain) for chain in chains))):
        builder.call(_release(context, builder), chains)


@templates.infer_getattr
class _RunAttributes(templates.AttributeTemplate):
    key = CallState

    def generic_resolve(self, run: Any, name: str) -> Any:
        return types.int64 if name in ("rounds", "depth") else None


@lower_getattr(CallState, "depth")
def _read_depth(context: Any, builder: Any, kind: Any, run: Any) -> Any:
    return builder.extract_value(run, 1)


@lower_getattr(CallState, "rounds")
def _read_rounds(context: Any, builder: Any, kind: Any, run: Any) -> Any:
    return builder.load(member(builder, builder.extract_value(run, 0), _POOL, _ROUNDS))


@lower_setattr(CallState, "rounds")
def _write_rounds(context: Any, builder: Any, signature: Any, args: Any) -> None:
    builder.store(args[1], member(builder, builder.extract_value(args[0], 0), _POOL, _ROUNDS))


@intrinsic
def deeper(typingctx: Any, run: Any) -> Any:
    """The run as a recursive function passes it on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        depth = builder.add(builder.extract_value(args[0], 1), WORD(1))
        return builder.insert_value(args[0], depth, 1)

    return RUN(RUN), generate
