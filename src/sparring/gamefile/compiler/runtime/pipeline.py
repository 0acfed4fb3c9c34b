"""Numba's pipeline as it compiles an author's functions.

It learns what containers hold (see `unknowns`), and it makes no machine code: each function stays
LLVM text until the kernel that calls it is optimised, once and as a whole.
"""

import functools
import operator
import traceback
from collections.abc import Callable
from typing import Any

from numba import njit, types
from numba.core import cgutils, codegen, compiler, errors, imputils, typed_passes, typeinfer
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.extending import overload

from sparring.gamefile.compiler.runtime.container_types import (
    ObjectOf,
    admit,
    as_array_type,
    evened,
    unwrapped,
)
from sparring.gamefile.compiler.runtime.primitives import Site
from sparring.gamefile.compiler.runtime.unknowns import (
    DISPATCHERS,
    LEARNT,
    WANTED,
    Unsupported,
    learn,
    resolved,
    widened,
)

_MAX_FORMS = 4
"""A recursive function may call itself with so many sets of types."""
_COMPARISONS = {operator.eq: "equal", operator.ne: "unequal"}
_AUTHORS = types.Dispatcher | types.RecursiveCall | types.NamedTupleClass


class _LearnField:
    """A constraint for `thing.name = value`."""

    def __init__(self, statement: Any) -> None:
        self._statement, self.loc = statement, statement.loc

    def __call__(self, inferer: Any) -> None:
        store = self._statement
        thing, value = (inferer.typevars[name.name].type for name in (store.target, store.value))
        if isinstance(thing, ObjectOf) and value is not None and store.attr in thing.fields:
            admit(value, thing.field_type(store.attr))


class _Inferer(typeinfer.TypeInferer):
    call = ""
    """The types of the function's arguments."""
    assumed: list[Any]
    """The return types that the functions in a circle of recursion took this one to have."""

    def copy(self, skip_recursion: bool = False) -> Any:
        clone = super().copy(skip_recursion)
        clone.__class__, clone.call = _Inferer, self.call
        return clone

    def return_types_from_partial(self) -> Any:
        kind = resolved(super().return_types_from_partial())
        if kind is not None and self.context.callstack[0].typeinfer is not self:
            self.assumed.append(kind)
        return kind

    def add_type(self, var: str, tp: Any, loc: Any, unless_locked: bool = False) -> None:
        super().add_type(var, resolved(tp), loc, unless_locked)

    def copy_type(self, src_var: str, dest_var: str, loc: Any) -> None:
        if (kind := self.typevars[src_var].type) is not None:
            self.typevars[dest_var].add_type(resolved(kind), loc)

    def typeof_setattr(self, inst: Any) -> None:
        self.constraints.append(_LearnField(inst))
        super().typeof_setattr(inst)

    def resolve_call(self, fnty: Any, pos_args: Any, kw_args: Any) -> Any:
        given = [kind.within(self.call) if isinstance(kind, Site) else kind for kind in pos_args]
        if isinstance(fnty, _AUTHORS):
            # One form of a function then serves a byte of the board, a constant and a number.
            given = list(map(widened, given))
        while True:
            given = list(map(resolved, given))
            try:
                return self._resolve_somehow(fnty, given, kw_args)
            except errors.TypingError:
                if given == list(map(resolved, given)):
                    raise

    def _resolve_somehow(self, fnty: Any, given: list[Any], named: Any) -> Any:
        """Where the types do not do as they are, convert them as Python or NumPy would."""
        changes = [] if isinstance(fnty, _AUTHORS) else [unwrapped, evened]
        module = str(getattr(getattr(fnty, "typing_key", fnty), "__module__", ""))
        has_array = any(isinstance(k, types.Array) for k in [*given, getattr(fnty, "this", None)])
        if changes and (has_array or module.startswith("numpy")):
            changes.append(as_array_type)
        failure, tried = None, None
        for change in [resolved, *changes]:
            given = list(map(change, given))
            if given != tried:
                try:
                    if signature := super().resolve_call(fnty, tuple(tried := given), named):
                        return signature
                except errors.TypingError as error:
                    failure = failure or error
        if failure:
            raise failure
        return None


def _infer_once(state: Any) -> tuple[Any, Any, Any]:
    stack, function = state.typingctx.callstack, state.func_id
    if len(list(stack.finditer(function.func))) >= _MAX_FORMS:
        raise Unsupported("each call of this recursion has new types: use a list, not a tuple")
    warnings = errors.WarningsFixer(errors.NumbaWarning)
    inferer = _Inferer(state.typingctx, state.func_ir, warnings)
    inferer.call, inferer.assumed = ",".join(map(str, state.args)), []
    with stack.register(state.targetctx.target, inferer, function, state.args), warnings:
        for index, (name, kind) in enumerate(zip(state.func_ir.arg_names, state.args, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.build_constraint()
        inferer.propagate()
        typemap, returned, calltypes = inferer.unify()
    if any(resolved(kind) != resolved(returned) for kind in inferer.assumed):
        raise Unsupported("functions that call each other must each return one type")
    return typemap, returned, calltypes


def _mend_comparisons(state: Any) -> bool:
    """Numba fails on `table.get(key) == 1` when that is None. Say whether there was such a one."""
    mended = False
    for block in state.func_ir.blocks.values():
        for compared in block.find_exprs("binop"):
            kinds = [state.typemap[side.name] for side in (compared.lhs, compared.rhs)]
            if compared.fn in _COMPARISONS and any(isinstance(k, types.Optional) for k in kinds):
                compared.fn, mended = operation(_COMPARISONS[compared.fn]), True
    return mended


@register_pass(mutates_CFG=True, analysis_only=False)
class _LearningInference(FunctionPass):
    """Infers a function's types, and starts again for as long as that teaches something new."""

    _name = "sparring_type_inference"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        frames, first_failure = state.typingctx.callstack, None
        is_outermost = not any(isinstance(frame.typeinfer, _Inferer) for frame in frames)
        while True:
            n_learnt, failure = len(LEARNT), None
            try:
                state.typemap, returned, state.calltypes = _infer_once(state)
            except errors.TypingError as error:
                failure = error
            if tuple(map(resolved, state.args)) != tuple(state.args):
                raise errors.TypingError("the caller will try again with the types now learnt")
            has_learnt = len(LEARNT) > n_learnt
            if failure is None and _mend_comparisons(state):
                continue
            if failure is None:
                if not has_learnt or all(resolved(k) == k for k in state.typemap.values()):
                    state.return_type, state.typing_errors = returned, None
                    return True
            elif not has_learnt:
                first_failure = first_failure or failure
                if not (is_outermost and WANTED):
                    raise first_failure
                learn(WANTED[0], types.int64)  # a container that is read, and never filled


class _Fragment(codegen.JITCodeLibrary):
    """LLVM code that is only ever linked into other code."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _call_by_name(context: Any, builder: Any, name: str, signature: Any, args: Any) -> Any:
    """A call within a circle of recursion. Numba's own would keep the code from being cached."""
    convention, returns = context.call_conv, signature.return_type
    kind = convention.get_function_type(returns, signature.args)
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    status, result = convention.call_function(builder, function, returns, signature.args, args)
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return imputils.fix_returning_optional(context, builder, signature, status, result)


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        context = state.targetctx  # a copy, made for this function
        # Numba files a function under its entry point, which must be some built-in method.
        context.get_executable = lambda library, description, environment: library.__sizeof__
        context.call_unresolved = functools.partial(_call_by_name, context)
        state.library = _Fragment(context.codegen(), state.func_id.func_qualname)
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        manager.passes = [
            (_LearningInference if step is typed_passes.NopythonTypeInference else step, purpose)
            for step, purpose in manager.passes
        ]
        manager.finalize()
        return [manager]


def places_in(error: BaseException) -> list[tuple[str, int]]:
    """The files and lines that Numba was working on when it raised `error`, innermost first."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = []
    for names in (frame.f_locals for frame in reversed(frames)):
        if step := getattr(names.get("inst") or names.get("constraint"), "loc", None):
            places.append((step.filename, step.line))
        elif isinstance(state := names.get("state"), compiler.StateDict) and state.get("func_id"):
            places.append((state.func_id.filename, state.func_id.firstlineno))
    return places


def _options(checks_indices: bool, inlined: bool) -> dict[str, Any]:
    return {
        "_nrt": True,
        "boundscheck": checks_indices,
        "error_model": "python",
        "forceinline": inlined,
        "no_cfunc_wrapper": True,
        "no_cpython_wrapper": True,
        "pipeline_class": _Pipeline,
    }


def jit(function: Callable[..., Any], *, checks_indices: bool, inlined: bool = True) -> Any:
    """An author's function, or one that calls it. Only `intrinsics.watched` leads into these."""
    dispatcher = njit(**_options(checks_indices, inlined))(function)
    DISPATCHERS.add(dispatcher)
    return dispatcher


def choosing(target: Any, choose: Callable[..., Any], inlined: bool = True) -> None:
    """Let compiled rules call `target`: it runs the function that `choose` gives for the types."""
    overload(target, jit_options=_options(True, inlined), strict=False)(choose)


Test = Any
"""A class of Numba types, a union of them, or a function that says whether a type will do."""
ANY = types.Type
_CASES: dict[Any, list[tuple[tuple[Test, ...], Any]]] = {}


def _passes(kind: Any, test: Test) -> bool:
    return bool(isinstance(kind, test) if not hasattr(test, "__code__") else test(kind))


def case(targets: Any, *tests: Test) -> Callable[[Callable[..., Any]], Any]:
    """Decorates what an operator or `operation` does when its arguments pass `tests`.

    `targets` may be a tuple of several. The first case that fits is taken.
    """

    def register(function: Callable[..., Any]) -> Any:
        for target in targets if isinstance(targets, tuple) else [targets]:
            if target not in _CASES:
                choosing(target, _chooser(target))
            _CASES.setdefault(target, []).append((tests, function))
        return function

    return register


def _chooser(target: Any) -> Callable[..., Any]:
    def choose(*kinds: Any) -> Any:
        for tests, function in _CASES[target]:
            if len(tests) == len(kinds) and all(map(_passes, kinds, tests)):
                return function
        return None

    return choose


OPERATIONS: dict[str, Any] = {}
"""What rewritten rules call in place of a method or built-in function. Each takes the run first."""


def operation(name: str) -> Any:
    """The function that stands for `name`. Its cases say what it does."""

    def stand_in(*arguments: Any) -> Any:
        raise NotImplementedError

    stand_in.__name__ = stand_in.__qualname__ = name
    return OPERATIONS.setdefault(name, stand_in)


def seldom(function: Callable[..., Any]) -> Any:
    """A `helper` that is not copied into each caller, which would only slow compiling."""
    choosing(function, lambda *kinds: function, inlined=False)
    return function


def helper(function: Callable[..., Any]) -> Any:
    """Lets the cases call `function`, with any types."""
    choosing(function, lambda *kinds: function)
    return function
