"""Signal handlers that put one thread to sleep for good, so that a strategy's native code cannot end the process.

A thread that crashes sleeps in the handler, with its game still in memory for another thread to describe. One that
loops for ever is sent a signal to the same effect. Both need Linux; elsewhere a Guard does nothing.
"""

import ctypes
import platform
import signal
import sys
import threading
from functools import cache
from typing import Any, Self

import llvmlite.binding as llvm
import numpy as np

# Where the interrupted instruction's address lies in a ucontext_t, in words.
INSTRUCTION_AT = {"x86_64": 21, "aarch64": 55}.get(platform.machine()) if sys.platform == "linux" else None
CRASHES = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP")
# A guarded thread has a stack for signals, since its own may have overflowed. These words lie at its far end.
MARK, CAUGHT, HEARD, WORDS_AT, WORDS_LENGTH = range(5)
OURS = 0x6475_7261_6B21
STACK_WORDS = 1 << 13
PATIENCE = 1000  # hundredths of a second, for another thread to hear of a crash
SA_FLAGS = 0x4 | 0x0800_0000 | 0x1000_0000  # SA_SIGINFO, SA_ONSTACK, SA_RESTART
SS_DISABLE = 2
_installing = threading.Lock()

HANDLERS = f"""
declare i32 @sigaltstack(ptr, ptr)
declare i32 @sigaction(i32, ptr, ptr)
declare i32 @raise(i32)
declare i32 @pause()
declare i32 @usleep(i32)
declare i32 @dladdr(ptr, ptr)
declare i64 @write(i32, ptr, i64)
declare void @_exit(i32)
declare i32 @durak_holds_gil()
@earlier = global [32 x [19 x i64]] zeroinitializer

; The thread's words if it is in a strategy's game, and else null.
define internal ptr @own_words() {{
  %stack = alloca [3 x ptr]
  call i32 @sigaltstack(ptr null, ptr %stack)
  %words = load ptr, ptr %stack
  %none = icmp eq ptr %words, null
  br i1 %none, label %other, label %look
look:
  %mark = load volatile i64, ptr %words
  %ours = icmp eq i64 %mark, {OURS}
  %found = select i1 %ours, ptr %words, ptr null
  ret ptr %found
other:
  ret ptr null
}}

define internal void @sleep_on(ptr %words, i32 %signal) {{
  %caught = getelementptr i64, ptr %words, i64 {CAUGHT}
  %number = zext i32 %signal to i64
  store volatile i64 %number, ptr %caught
  %heard_at = getelementptr i64, ptr %words, i64 {HEARD}
  %gil = call i32 @durak_holds_gil()
  %blocks_python = icmp ne i32 %gil, 0
  br i1 %blocks_python, label %give_up, label %wait
wait:
  %waited = phi i32 [0, %0], [%longer, %again]
  %heard = load volatile i64, ptr %heard_at
  %is_heard = icmp ne i64 %heard, 0
  br i1 %is_heard, label %sleep, label %again
again:
  call i32 @usleep(i32 10000)
  %longer = add i32 %waited, 1
  %too_long = icmp eq i32 %longer, {PATIENCE}
  br i1 %too_long, label %give_up, label %wait
sleep:
  call i32 @pause()
  br label %sleep
give_up:
  %text_at = getelementptr i64, ptr %words, i64 {WORDS_AT}
  %length_at = getelementptr i64, ptr %words, i64 {WORDS_LENGTH}
  %text = load ptr, ptr %text_at
  %length = load i64, ptr %length_at
  call i64 @write(i32 2, ptr %text, i64 %length)
  call void @_exit(i32 1)
  unreachable
}}

define void @on_crash(i32 %signal, ptr %info, ptr %context) {{
  %words = call ptr @own_words()
  %other = icmp eq ptr %words, null
  br i1 %other, label %hand_on, label %ours
ours:
  call void @sleep_on(ptr %words, i32 %signal)
  ret void
hand_on:
  %action = getelementptr [19 x i64], ptr @earlier, i32 %signal
  call i32 @sigaction(i32 %signal, ptr %action, ptr null)
  call i32 @raise(i32 %signal)
  ret void
}}

; Only in jitted code, which belongs to no library, and without the GIL: elsewhere the thread may hold a lock.
define void @on_stop(i32 %signal, ptr %info, ptr %context) {{
  %library = alloca [4 x ptr]
  %words = call ptr @own_words()
  %other = icmp eq ptr %words, null
  br i1 %other, label %go_on, label %look
look:
  %instruction_at = getelementptr ptr, ptr %context, i64 {INSTRUCTION_AT}
  %instruction = load ptr, ptr %instruction_at
  %in_library = call i32 @dladdr(ptr %instruction, ptr %library)
  %gil = call i32 @durak_holds_gil()
  %either = or i32 %in_library, %gil
  %safe = icmp eq i32 %either, 0
  br i1 %safe, label %stop, label %go_on
stop:
  call void @sleep_on(ptr %words, i32 %signal)
  ret void
go_on:
  ret void
}}
"""


@cache
def _libc() -> Any:
    return ctypes.CDLL(None)


@cache
def _handlers() -> Any:
    llvm.add_symbol("durak_holds_gil", ctypes.cast(ctypes.pythonapi.PyGILState_Check, ctypes.c_void_p).value)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(opt=0, jit=True)
    code = llvm.create_mcjit_compiler(llvm.parse_assembly(HANDLERS, llvm.create_context()), machine)
    code.finalize_object()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(code))  # a handler must outlive the interpreter
    return code


@cache
def _install(number: int, handler: str) -> None:
    action = np.zeros(19, np.int64)  # a struct sigaction: the handler, a mask of 16 words, the flags
    action[0], action[17] = _handlers().get_function_address(handler), SA_FLAGS
    earlier = _handlers().get_global_value_address("earlier") + number * action.nbytes
    _libc().sigaction(number, ctypes.c_void_p(action.ctypes.data), ctypes.c_void_p(earlier))


class Guard:
    """The thread to be guarded enters it. Other threads may ask `crash` and call `stop`."""

    def __init__(self) -> None:
        self._stack = np.zeros(STACK_WORDS, np.int64)
        self._last_words = np.zeros(0, np.uint8)
        self._thread = 0

    def _set_stack(self, flags: int) -> None:
        if INSTRUCTION_AT:
            _libc().sigaltstack((ctypes.c_int64 * 3)(self._stack.ctypes.data, flags, self._stack.nbytes), None)

    def __enter__(self) -> Self:
        if INSTRUCTION_AT:
            with _installing:
                for name in CRASHES:
                    _install(int(getattr(signal, name)), "on_crash")
        self._thread = threading.get_ident()
        self._set_stack(0)
        return self

    def __exit__(self, *_: object) -> None:
        with _installing:
            self._thread = 0
        self._set_stack(SS_DISABLE)

    def prepare(self, last_words: bytes) -> None:
        """Sets the guard up. If no other thread can report a crash, `last_words` are printed and the process ends."""
        self._last_words = np.frombuffer(last_words, np.uint8)
        self._stack[[WORDS_AT, WORDS_LENGTH]] = self._last_words.ctypes.data, len(last_words)

    def arm(self) -> None:
        self._stack[MARK] = OURS

    def disarm(self) -> None:
        self._stack[MARK] = 0

    @property
    def crash(self) -> str:
        """The name of the signal that the thread sleeps on, if any."""
        return signal.Signals(int(self._stack[CAUGHT])).name if self._stack[CAUGHT] else ""

    def stop(self) -> bool:
        """Tries once to put the thread to sleep, and says whether there is nothing more to try."""
        self._stack[HEARD] = 1
        with _installing:
            if self.crash or not (INSTRUCTION_AT and self._thread):
                return True
            _install(int(signal.SIGURG), "on_stop")
            signal.pthread_kill(self._thread, signal.SIGURG)
        return False
