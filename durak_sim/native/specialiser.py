"""Makes an engine for one job: its rules become constants, and its strategies are inlined.

This is a program. It reads a BuildRequest as JSON, and writes one byte, which says whether the game stays in memory,
and then an object file. It runs in a process of its own, so that it can be stopped at any moment, and so that a failure
of LLVM, which ends the process, is harmless. It needs only llvmlite.
"""

import graphlib
import json
import re
import sys
from typing import Any, NamedTuple

import llvmlite.binding as llvm

PREFIX, IN_REGISTERS = "durak.hook.", "in_registers"
STRATEGY, GENERAL, ENGINE = "durak_strategy", "durak_general", "durak_engine"
# A strategy may print or allocate, but it only reads the game.
STRATEGY_CALL = ("nounwind", "memory(read, inaccessiblemem: readwrite)")
LONGEST_INLINED = 4000  # lines of LLVM code
# A strategy that is inlined allocates nothing, so it has no references to count.
_COUNTING_REFERENCES = re.compile(r"^ +(tail )?call void @NRT_(in|de)cref\(.*$", re.M)
_HOOK = re.compile(rf"^define [^@\n]*?(ptr|i\d+) @{re.escape(PREFIX)}([\w.]+)\((.*?)\)[^\n]*\{{\n.*?^\}}", re.M | re.S)


class BuildRequest(NamedTuple):
    engine: str  # LLVM code with the function GENERAL, whose first argument is the game
    arguments: list[str]  # the types of the others
    strategies: list[str]  # each has the function STRATEGY, or is empty for one that is called by its address
    entrants: list[int]  # each one's place among the strategies
    constants: dict[str, int | list[int]]  # by hook
    game_words: int
    game_start: list[tuple[int, int]]  # the offset and value of each word of the game that is not 0 before the deal
    rows: dict[str, tuple[int, int]]  # the offset and size of each row of the game, by hook
    watched_row: str  # shows from outside that a game is getting on
    processor: tuple[str, str, str]
    effort: int  # LLVM's level of optimisation


def _machine(request: BuildRequest) -> Any:
    triple, name, features = request.processor
    if llvm.get_object_format(triple) == "COFF":  # on Windows, LLVM can load only ELF
        triple += "-elf"
    return llvm.Target.from_triple(triple).create_target_machine(
        name, features, opt=request.effort, reloc="pic", codemodel="small", jit=True
    )


def _optimise(module: Any, keep: str, machine: Any, request: BuildRequest, vectors: bool = False) -> None:
    for thing in (*module.functions, *module.global_variables):
        if not thing.is_declaration:
            thing.linkage = "external" if thing.name == keep else "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=request.effort)
    options.loop_unrolling = bool(request.constants)  # without constants it takes long, and gains nothing
    options.loop_vectorization, options.slp_vectorization = False, vectors
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _with_hooks(code: str, request: BuildRequest, bodies: dict[str, str]) -> str:
    """Gives hooks their constants, or these bodies. Those of the game's rows become declarations."""
    for name, value in request.constants.items():
        bodies = bodies | {name: f"ret ptr @{name}" if isinstance(value, list) else f"ret i64 {value}"}
        if isinstance(value, list):
            code += f"\n@{name} = internal constant [{len(value)} x i64] [{', '.join(f'i64 {n}' for n in value)}]"

    def change(hook: re.Match[str]) -> str:
        result, name = hook[1], hook[2]
        types = [argument.split()[0] for argument in hook[3].split(",") if argument]
        if name in bodies:
            named = ", ".join(f"{kind} %a{place}" for place, kind in enumerate(types))
            return f"define internal {result} @{PREFIX}{name}({named}) alwaysinline {{\n{bodies[name]}\n}}"
        if name in request.rows:
            return f"declare ptr @{PREFIX}{name}(ptr) nounwind willreturn speculatable memory(none)"
        return hook[0]

    return _HOOK.sub(change, code)


def _has_loop(function: str) -> bool:
    _, *parts = re.split(r'^("[^"\n]+"|[\w.$-]+):.*$', function, flags=re.M)
    jumps = {
        label: re.findall(r'label %("[^"\n]+"|[\w.$-]+)', body)
        for label, body in zip(parts[::2], parts[1::2], strict=True)
    }
    try:
        graphlib.TopologicalSorter(jumps).prepare()
    except graphlib.CycleError:
        return True
    return False


class _Strategy:
    """A strategy that is inlined. If it is `brief`, it has no loop, and so can neither hang nor crash."""

    def __init__(self, code: str, symbol: str, request: BuildRequest, machine: Any) -> None:
        self.symbol = symbol
        # While the rows' hooks are only declared, the calls that survive show which rows it reads.
        opaque = _with_hooks(_COUNTING_REFERENCES.sub("", code), request, {})
        self.module = llvm.parse_assembly(opaque.replace(f"@{STRATEGY}(", f"@{symbol}("))
        _optimise(self.module, symbol, machine, request)
        text, function = str(self.module), self.module.get_function(symbol)
        self.reads = set(re.findall(rf"call [^@\n]*@{re.escape(PREFIX)}([\w.]+)", text))
        alone = sum(not other.is_declaration for other in self.module.functions) == 1
        self.short = str(function).count("\n") < LONGEST_INLINED
        self.brief = alone and self.short and not _has_loop(str(function))
        function.add_function_attribute("alwaysinline")

    def caller(self) -> str:
        """The code that calls it. Unless it is brief, the game is first written to memory, for the watchdog to read."""
        barrier = "" if self.brief else f'call void asm sideeffect "", "r"(ptr %game) {" ".join(STRATEGY_CALL)}'
        inlining = "alwaysinline" if self.short else "noinline"
        return f"""
declare i64 @{self.symbol}(ptr, ptr, i64)
define internal i64 @ask_{self.symbol}(ptr %game, ptr %parameters, i64 %legal) {inlining} {{
  {barrier}
  %move = call i64 @{self.symbol}(ptr %game, ptr %parameters, i64 %legal)
  ret i64 %move
}}"""


def _decide(request: BuildRequest, strategies: list[_Strategy | None]) -> str:
    """The body of the hook that takes an address, parameters, the game, the legal cards and an entrant."""
    cases = " ".join(f"i64 {entrant}, label %s{place}" for entrant, place in enumerate(request.entrants) if place)
    lines = [
        "%code = inttoptr i64 %a0 to ptr",
        "%values = inttoptr i64 %a1 to ptr",
        f"switch i64 %a4, label %s0 [{cases}]",
    ]
    for place, strategy in enumerate(strategies):
        callee, notes = (f"@ask_{strategy.symbol}", "") if strategy else ("%code", " ".join(STRATEGY_CALL))
        lines += [
            f"s{place}:",
            f"%m{place} = call i64 {callee}(ptr %a2, ptr %values, i64 %a3) {notes}",
            f"ret i64 %m{place}",
        ]
    return "\n".join(lines)


def _row_hooks(request: BuildRequest, in_memory: bool) -> str:
    """The code that finds rows. Without memory each has a place of its own, so that no index reaches another field."""
    follow = "ret ptr %row" if in_memory else "%apart = load ptr, ptr %row\nret ptr %apart"
    return "\n".join(
        f"define ptr @{PREFIX}{name}(ptr %game) alwaysinline {{\n"
        f"%row = getelementptr inbounds i64, ptr %game, i64 {offset}\n{follow}\n}}"
        for name, (offset, _) in request.rows.items()
    )


def _entry(request: BuildRequest, in_memory: bool) -> str:
    """The engine's entry. Without memory the game is a local variable, which LLVM keeps in registers."""
    others = [f"{kind} %a{place}" for place, kind in enumerate(request.arguments)]
    lines = []
    if not in_memory:
        sizes = {"local": request.game_words} | {name: size for name, (_, size) in request.rows.items()}
        for name, size in sizes.items():
            lines += [f"%{name} = alloca [{size} x i64], align 16"]
            lines += [f"call void @llvm.memset.p0.i64(ptr %{name}, i8 0, i64 {8 * size}, i1 false)"]
        for offset, value in request.game_start:
            lines += [f"%start{offset} = getelementptr i64, ptr %local, i64 {offset}"]
            lines += [f"store i64 {value}, ptr %start{offset}"]
        for name, (offset, _) in request.rows.items():
            lines += [f"%{name}.at = getelementptr i64, ptr %local, i64 {offset}", f"store ptr %{name}, ptr %{name}.at"]
    lines += [
        f"%ending = call i64 @{GENERAL}(ptr %{'game' if in_memory else 'local'}, {', '.join(others)}) alwaysinline"
    ]
    body, declared = "\n".join(lines), ", ".join(["ptr %game", *others]).replace("ptr %", "ptr noalias %")
    return f"define i64 @{ENGINE}({declared}) noimplicitfloat {{\n{body}\nret i64 %ending\n}}"


def specialise(request: BuildRequest) -> bytes:
    machine = _machine(request)
    strategies = [
        _Strategy(code, f"strategy{place}", request, machine) if code else None
        for place, code in enumerate(request.strategies)
    ]
    known = [strategy for strategy in strategies if strategy]
    in_memory = not all(strategy and strategy.brief for strategy in strategies)
    read = set(request.rows) if None in strategies else {row for strategy in known for row in strategy.reads}
    read |= {request.watched_row} if in_memory else set()
    bodies = {f"read.{row}": f"ret i1 {int(row in read)}" for row in request.rows}
    bodies[IN_REGISTERS] = f"ret i1 {int(not in_memory)}"
    code = _with_hooks(request.engine, request, bodies | {"decide": _decide(request, strategies)})
    entry = _entry(request, in_memory)
    # A vector load of words that were just stored one by one in memory stalls. On Arm, counting bits needs vectors.
    if not (in_memory and request.processor[0].startswith("x86")):
        entry = entry.replace(" noimplicitfloat", "")
    module = llvm.parse_assembly("\n".join([code, *(strategy.caller() for strategy in known), entry]))
    for part in (llvm.parse_assembly(_row_hooks(request, in_memory)), *(strategy.module for strategy in known)):
        part.triple, part.data_layout = module.triple, module.data_layout
        module.link_in(part)
    _optimise(module, ENGINE, machine, request, vectors=not in_memory)
    if unknown := [one.name for one in module.functions if one.is_declaration and not one.name.startswith("llvm.")]:
        raise ValueError(f"the engine would call {unknown}")
    return bytes([in_memory]) + machine.emit_object(module)


def load(made: bytes, symbol: str, triple: str) -> tuple[int, Any]:
    """The address of a function in an object file, and what keeps it alive."""
    machine = llvm.Target.from_triple(triple).create_target_machine(jit=True)
    code = llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), machine)
    code.add_object_file(llvm.ObjectFileRef.from_data(made))
    code.finalize_object()
    return code.get_function_address(symbol), code


if __name__ == "__main__":
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    wanted = BuildRequest(**json.loads(sys.stdin.buffer.read()))
    engine = specialise(wanted)
    if load(engine[1:], ENGINE, wanted.processor[0])[0]:  # what does not load here is never used or cached
        sys.stdout.buffer.write(engine)
